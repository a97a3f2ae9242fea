"""Which top-level statements of a file give each name its value."""

import ast

from grader.runner import scopes

_SET_VARIABLES = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.For, ast.While)
_REPLACE_ALL_BEFORE = (*scopes.DEFINITIONS, ast.Import, ast.ImportFrom)


class TopLevel:
    """`is_imported` leaves out what stands under `if __name__ == "__main__"`, which then never runs.

    `undefined` are the lines of definitions that a run saw fail. Those replace nothing.
    """

    def __init__(self, body: list[ast.stmt], is_imported: bool, undefined: set[int]) -> None:
        self.body = [statement for statement in body if not (is_imported and _is_main_guard(statement))]
        self._undefined = undefined
        self._positions = {statement: position for position, statement in enumerate(self.body)}
        self._binders: dict[str, list[ast.stmt]] = {}
        self._changers: dict[str, list[ast.stmt]] = {}
        self.attributes: set[str] = set()  # those that it sets on any object
        for statement in self.body:
            for name in scopes.bound(statement):
                self._binders.setdefault(name, []).append(statement)
            for name in _changed(statement):
                self._changers.setdefault(name, []).append(statement)
            stores = (
                node for node in ast.walk(statement) if isinstance(getattr(node, "ctx", None), ast.Store)
            )
            self.attributes |= {node.attr for node in stores if isinstance(node, ast.Attribute)}

    def binders(self, name: str, before: ast.stmt | None = None) -> list[ast.stmt]:
        """Those that may count, at the end or `before` a statement. A replaced definition does not."""
        found: list[ast.stmt] = []
        for statement in self._binders.get(name, []):
            if before and self._positions[statement] >= self._positions.get(before, len(self._positions)):
                break
            if (
                isinstance(statement, _REPLACE_ALL_BEFORE)
                and name != "*"
                and statement.lineno not in self._undefined
            ):
                found = [statement]
            elif not (found and _tries_out(statement, name)):
                found.append(statement)
        return found

    def changers(self, name: str) -> list[ast.stmt]:
        """Those that fill its value, as `table[0] = 1` does, and the functions that set it with `global`."""
        return self._changers.get(name, [])

    def surely_binds(self, name: str, binders: list[ast.stmt], reader: ast.stmt) -> bool:
        """Whether a builtin's name is the solution's own by the time that `reader` uses it."""
        if any(isinstance(binder, ast.Delete) for binder in binders):
            return False
        if any(isinstance(binder, (*_REPLACE_ALL_BEFORE, ast.Assign, ast.AnnAssign)) for binder in binders):
            return True
        # What may or may not have set it, such as a loop, has made it a variable if it is never called.
        is_compound = hasattr(reader, "body") and name in scopes.bound(reader)
        return bool(binders or is_compound or self.changers(name)) and name not in called(reader)

    def modules_called(self, name: str) -> list[str]:
        imports = [binder for binder in self.binders(name) if isinstance(binder, ast.Import)]
        return [alias.name for statement in imports for alias in statement.names]

    def variables(self, name: str) -> tuple[dict[str, list[int]], dict[str, list[str]], list[str]]:
        """For a function: the variables that it reads, what those come from, and its unused parameters."""
        for function in self.binders(name)[:1]:
            if isinstance(function, scopes.FUNCTIONS):
                mentioned = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
                unused = [each.arg[:100] for each in function.args.args if each.arg not in mentioned]
                read = self._variables_read(function)[:20]
                lines = {each: [binder.lineno for binder in self.binders(each)] for each in read}
                return lines, {each: self._origins(each) for each in read}, unused
        return {}, {}, []

    def _variables_read(self, statement: ast.stmt) -> list[str]:
        names = dict.fromkeys(visit.global_read for visit in scopes.walk(statement))
        return [
            name
            for name in names
            if name and len(name) <= 100 and (binders := self.binders(name))
            if all(isinstance(binder, _SET_VARIABLES) for binder in binders)
        ]

    def _origins(self, variable: str) -> list[str]:
        origins = [variable]
        for name in origins:
            for binder in self.binders(name):
                origins += [read for read in self._variables_read(binder) if read not in origins]
        return origins


def _is_main_guard(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), _, []):
            return True
    return False


def _changed(statement: ast.stmt) -> set[str]:
    if isinstance(statement, scopes.DEFINITIONS):
        return {name for node in ast.walk(statement) if isinstance(node, ast.Global) for name in node.names}
    names = set()
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Attribute(
                ast.Name(name), _, ast.Store()
            ):
                names.add(name)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "add" | "extend" | "update"))):
                names.add(name)
    return names


def called(statement: ast.stmt) -> set[str]:
    functions = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return {function.id for function in functions if isinstance(function, ast.Name)}


def _tries_out(statement: ast.stmt, name: str) -> bool:
    """Whether this is `total = total(xs)`, which the loader undoes, rather than `total = wrap(total)`."""
    match statement:
        case ast.Assign(value=ast.Call(ast.Name(called))):
            return called == name
    return False
