"""Which builtins, methods, modules and constructs a solution uses, read without running it."""

import ast
import builtins
import re
from collections.abc import Iterator

from .load import all_statements

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*_FUNCTIONS, ast.Lambda, ast.ClassDef, *_COMPREHENSIONS)
_CONSTRUCTS: dict[type, tuple[str, ...]] = {
    ast.For: ("for", "loop"),
    ast.While: ("while", "loop"),
    ast.Lambda: ("lambda",),
    ast.Try: ("try",),
    ast.Global: ("global",),
    ast.Break: ("break",),
    ast.Continue: ("continue",),
    ast.Slice: ("slice",),
    **dict.fromkeys((ast.If, ast.IfExp, ast.Match), ("if",)),
    ast.Yield: ("yield",),
    ast.YieldFrom: ("yield",),
    **dict.fromkeys(_COMPREHENSIONS, ("comprehension", "loop")),
}
_VARIABLE_BINDERS = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.For, ast.While)
_BY_NAME = {"getattr", "eval", "exec", "__import__", "import_module", "methodcaller", "attrgetter"}

Use = tuple[str, int]


def inspect(names: list[str], cells: list[tuple[int, str]], helpers: dict[str, str]) -> dict[str, object]:
    """Looks at these definitions and all they refer to, or at the whole program if none are named."""
    module = _Module(_body(cells), {name: _body([(1, text)]) for name, text in helpers.items()})
    uses: dict[str, int] = {}
    for word, line in module.uses(names):
        uses.setdefault(word[:100], line)
    return {"uses": uses, **module.variables(names[0] if names else "")}


def _body(cells: list[tuple[int, str]]) -> list[ast.stmt]:
    return [statement for statement in all_statements(cells) if isinstance(statement, ast.stmt)]


class _Module:
    def __init__(self, body: list[ast.stmt], helpers: dict[str, list[ast.stmt]]) -> None:
        self._body = body
        self._helpers = helpers
        self._binders: dict[str, list[ast.stmt]] = {}
        for statement in body:
            for name in _bound(statement):
                if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
                    self._binders[name] = [statement]  # an earlier attempt no longer counts
                elif not _tries_out(statement, name, self._binders.get(name, [])):
                    self._binders.setdefault(name, []).append(statement)
        self._own_methods = {
            getattr(method, "name", "") for statement in body for method in _methods(statement)
        }

    def uses(self, names: list[str]) -> Iterator[Use]:
        pending = [s for name in names for s in self._binders.get(name, [])] if names else list(self._body)
        reached = dict.fromkeys(pending)
        while pending:
            statement = pending.pop(0)
            for node, hidden in _walk(statement, frozenset()):
                yield from (
                    (word, getattr(node, "lineno", 0)) for word in self._words(node, hidden, statement)
                )
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id not in hidden:
                    binders = self._binders.get(node.id) or self._star_imports(node.id)
                    pending += [binder for binder in binders if binder not in reached]
                    reached |= dict.fromkeys(binders)
                    for binder in binders:
                        yield from ((word, node.lineno) for word in self._imports(binder, node.id))
        yield from _recursion(list(reached))

    def variables(self, name: str) -> dict[str, object]:
        """Which top-level variables a function reads, and which of its parameters it does not."""
        read: dict[str, int] = {}
        unused = []
        for function in self._binders.get(name, [])[:1]:
            if isinstance(function, _FUNCTIONS):
                mentioned = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
                unused = [
                    argument.arg[:100] for argument in function.args.args if argument.arg not in mentioned
                ]
                read = dict(reversed(list(self._variables_read(function))))
        return {"globals": read, "sources": {name: self._sources(name) for name in read}, "unused": unused}

    def _variables_read(self, statement: ast.stmt) -> Iterator[Use]:
        for node, hidden in _walk(statement, frozenset()):
            if isinstance(node, ast.Name) and node.id not in hidden and len(node.id) <= 100:
                binders = self._binders.get(node.id, [])
                if binders and all(isinstance(binder, _VARIABLE_BINDERS) for binder in binders):
                    yield node.id, node.lineno

    def _sources(self, variable: str) -> list[str]:
        sources = [variable]
        for name in sources:
            for binder in self._binders[name]:
                sources += {read for read, _ in self._variables_read(binder)} - set(sources)
        return sources

    def _words(self, node: ast.AST, hidden: frozenset[str], statement: ast.stmt) -> Iterator[str]:
        yield from _CONSTRUCTS.get(type(node), ())
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id not in hidden:
            # In `sorted = sorted(xs)` at the top level, the builtin is read before it is replaced.
            binders = self._binders.get(node.id, [])
            if not binders or (binders[0] is statement and isinstance(statement, ast.Assign)):
                yield node.id
        elif isinstance(node, _COMPREHENSIONS) and any(loop.ifs for loop in node.generators):
            yield "if"
        elif isinstance(node, ast.Compare) and {ast.In, ast.NotIn} & set(map(type, node.ops)):
            yield "in"
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            owner = node.value.id if isinstance(node.value, ast.Name) else ""
            if node.attr not in self._own_methods and owner != "self":
                yield node.attr
            yield from (f"{module}.{node.attr}" for module in self._modules_called(owner))
        elif isinstance(node, ast.Import | ast.ImportFrom) and node is not statement:
            for name in _bound(node):
                yield from self._imports(node, name)
        elif isinstance(node, ast.Call) and re.split(r"\W", ast.unparse(node.func))[-1] in _BY_NAME:
            for argument in node.args:
                if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                    yield from re.findall(r"\w+", argument.value)

    def _imports(self, statement: ast.AST, name: str) -> Iterator[str]:
        """What `name` stands for, if this statement imports it."""
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            return
        for alias in statement.names:
            if alias.name == "*" or name == (alias.asname or alias.name.partition(".")[0]):
                member = name if alias.name == "*" else alias.name
                path = f"{statement.module}.{member}" if isinstance(statement, ast.ImportFrom) else member
                yield from (path, *path.split("."))
                if (helper := self._helpers.pop(path.partition(".")[0], None)) is not None:
                    yield from (word for word, _ in _Module(helper, self._helpers).uses([]))

    def _modules_called(self, name: str) -> list[str]:
        imports = [binder for binder in self._binders.get(name, []) if isinstance(binder, ast.Import)]
        return [alias.name for statement in imports for alias in statement.names] or [name]

    def _star_imports(self, name: str) -> list[ast.stmt]:
        return [] if hasattr(builtins, name) else self._binders.get("*", [])


def _tries_out(statement: ast.stmt, name: str, binders: list[ast.stmt]) -> bool:
    """Whether this is `total = total(xs)`, which the loader undoes, rather than `total = wrap(total)`."""
    call = statement.value if isinstance(statement, ast.Assign) else None
    return bool(binders) and isinstance(call, ast.Call) and ast.unparse(call.func) == name


def _walk(node: ast.AST, hidden: frozenset[str]) -> Iterator[tuple[ast.AST, frozenset[str]]]:
    """Each node, with the names that a local variable hides there."""
    pending = [(node, hidden)]
    while pending:
        node, hidden = pending.pop()
        yield node, hidden
        inner = hidden
        if isinstance(node, _SCOPES) and not isinstance(node, ast.ClassDef):
            inner = hidden.union(*map(_bound, ast.iter_child_nodes(node)))
            inner -= {name for n in ast.walk(node) if isinstance(n, ast.Global) for name in n.names}
        for child in reversed(list(ast.iter_child_nodes(node))):
            if isinstance(child, ast.arguments):  # defaults are computed outside; annotations are no use
                pending += [(default, hidden) for default in child.defaults + child.kw_defaults if default]
            elif child is not getattr(node, "returns", None) and child is not getattr(
                node, "annotation", None
            ):
                pending.append((child, inner))


def _bound(root: ast.AST) -> set[str]:
    """The names that this binds in the scope around it."""
    names, pending = set(), [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, (*_FUNCTIONS, ast.ClassDef, ast.ExceptHandler)) and node.name:
            names.add(node.name)
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)
    return names


def _methods(statement: ast.stmt) -> set[ast.stmt]:
    return {method for node in ast.walk(statement) if isinstance(node, ast.ClassDef) for method in node.body}


def _recursion(statements: list[ast.stmt]) -> Iterator[Use]:
    """Functions that reach themselves, directly or through others."""
    callees: dict[str, set[str]] = {}
    lines = {}
    for statement in statements:
        methods = _methods(statement)
        for node in ast.walk(statement):
            if isinstance(node, _FUNCTIONS):
                name, body = ("." if node in methods else "") + node.name, node
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
                name, body = ast.unparse(node.targets[0]), node.value  # type: ignore[assignment]
            else:
                continue
            lines[name] = node.lineno
            callees.setdefault(name, set()).update(_referred(body))
    for name in callees:
        reached, pending = set(), list(callees[name])
        while pending:
            if (callee := pending.pop()) not in reached:
                reached.add(callee)
                pending += callees.get(callee, ())
        if name in reached:
            yield "recursion", lines[name]


def _referred(function: ast.AST) -> Iterator[str]:
    inner_functions = {node.name for node in ast.walk(function) if isinstance(node, _FUNCTIONS)} - {
        getattr(function, "name", "")
    }
    for node, hidden in _walk(function, frozenset()):
        if isinstance(node, ast.Name) and (node.id not in hidden or node.id in inner_functions):
            yield node.id
        # Only a method of `self`: `self.items.append(x)` inside `append` is another class's.
        elif isinstance(node, ast.Call) and re.fullmatch(r"self\.\w+", ast.unparse(node.func)):
            yield ast.unparse(node.func).removeprefix("self")
