"""Which builtins, methods, modules and constructs a solution uses, read without running it."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator

from grader.runner import notebook_files, scopes, wire
from grader.runner.cycles import certainly_recursive, possibly_recursive
from grader.runner.scopes import Visit
from grader.runner.sources import SourceFile
from grader.runner.toplevel import TopLevel, called

_CONSTRUCTS: dict[type, tuple[str, ...]] = {
    ast.For: ("for", "loop"),
    ast.While: ("while", "loop"),
    ast.Lambda: ("lambda",),
    ast.Try: ("try",),
    ast.Global: ("global",),
    ast.Break: ("break",),
    ast.Continue: ("continue",),
    ast.Slice: ("slice",),
    **{kind: (f"{kind.__name__.lower()}_literal",) for kind in (ast.List, ast.Tuple, ast.Set, ast.Dict)},
    **dict.fromkeys((ast.If, ast.IfExp, ast.Match), ("if",)),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), ("yield",)),
    **dict.fromkeys(scopes.COMPREHENSIONS, ("comprehension", "loop")),
}
_BY_NAME = {"getattr", "eval", "exec", "__import__", "import_module", "methodcaller", "attrgetter"}


def inspect(
    main: SourceFile,
    files: dict[str, SourceFile],
    homes: dict[str, str],
    shadowed: list[str],
    undefined: list[tuple[str, int]],
) -> wire.Inspected:
    """Looks at the names in `homes` and all that they refer to, or at the whole program if there are none.

    `shadowed` are the builtins that a run found replaced. Any other counts as the builtin, whatever the
    source assigns to it.
    """
    files = files | {each.path: each.file for each in notebook_files.written_by(main)}
    script = main if main.is_notebook or not homes else None
    survey = _Survey(files, set(homes), set(shadowed if homes else vars(builtins)), set(undefined), script)
    for name, path in homes.items():
        in_main = survey.top_level(main).binders(name)
        survey.follow(main if in_main else files[path], name)
    if not homes:
        survey.reach_script(main)
    survey.finish()
    reached = [(file.path, statement) for file, statement in survey.reached]
    for place in certainly_recursive(reached)[:1]:
        survey.uses["recursion"] = place
    first = next(iter(homes), "")
    return wire.Inspected(survey.uses, possibly_recursive(reached), *survey.top_level(main).variables(first))


class _Survey:
    def __init__(
        self,
        files: dict[str, SourceFile],
        names: set[str],
        shadowed: set[str],
        undefined: set[tuple[str, int]],
        script: SourceFile | None,
    ) -> None:
        self._scripts = {script}  # the files that run as `__main__`
        self._hosts: dict[SourceFile, SourceFile] = {}  # for `%run -i`: the notebook whose names a file sees
        self._files = files
        self._names = names
        self._shadowed = shadowed
        self._undefined = undefined
        self._attributes: list[tuple[ast.Attribute, str]] = []  # They may turn out to be its own methods.
        self._top_levels: dict[SourceFile, TopLevel] = {}
        self._pending: list[tuple[SourceFile, ast.stmt]] = []
        self._followed: set[tuple[SourceFile, str]] = set()
        self.reached: dict[tuple[SourceFile, ast.stmt], None] = {}
        self.uses: dict[str, tuple[str, int]] = {}

    def top_level(self, file: SourceFile) -> TopLevel:
        if file not in self._top_levels:
            undefined = {line for path, line in self._undefined if path == file.path}
            body = [each for statement in file.body for each in (statement, *self._runs(statement, file))]
            self._top_levels[file] = TopLevel(body, file not in self._scripts, undefined)
        return self._top_levels[file]

    def _runs(self, statement: ast.stmt, file: SourceFile) -> Iterator[ast.stmt]:
        """Each `%run` in a statement, as an import of all the names that the file sets."""
        for run in notebook_files.runs(statement, file) if file.is_notebook else ():
            module = f"/{run.path}" if run.path in self._files else f"/{run.path}.py"
            if script := self._helper(module):
                self._scripts.add(script)
                if run.shares_names:
                    self._hosts[script] = file
                names = sorted(set().union(*map(scopes.bound, script.body)))
                found: ast.stmt = ast.ImportFrom(module, [ast.alias(name) for name in names], 0)
                if not isinstance(statement, ast.Expr):
                    # It may not run, and an import within a block replaces no earlier definition.
                    found = ast.With([], [found])
                yield ast.fix_missing_locations(ast.copy_location(found, statement))

    def reach_script(self, file: SourceFile) -> None:
        """All of a program, and of the files that it runs."""
        self.reach(file, self.top_level(file).body)
        for script in self._files.values():
            if script in self._scripts:
                self.reach(script, script.body)

    def reach(self, file: SourceFile, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if (file, statement) not in self.reached:
                self.reached[file, statement] = None
                self._pending.append((file, statement))

    def follow(self, file: SourceFile, name: str) -> None:
        if (file, name) not in self._followed:
            self._followed.add((file, name))
            top = self.top_level(file)
            for binder in top.binders(name) or top.binders("*"):
                self.reach(file, [binder])
                for word in self._imported(binder, name, None):
                    self.uses.setdefault(word[:100], (file.path, binder.lineno))

    def finish(self) -> None:
        for file, statement in self._pending:  # The list grows on the way.
            type_tests = _types_in_tests(statement)
            for visit in scopes.walk(statement):
                for word in self._words(visit, file, statement, visit.node in type_tests):
                    self.uses.setdefault(word[:100], (file.path, getattr(visit.node, "lineno", 0)))
        classes = [
            node for _, each in self.reached for node in ast.walk(each) if isinstance(node, ast.ClassDef)
        ]
        methods = {getattr(member, "name", "") for each in classes for member in each.body}
        for attribute, path in self._attributes:
            if attribute.attr not in methods:
                self.uses.setdefault(attribute.attr[:100], (path, attribute.lineno))

    def _words(
        self, visit: Visit, file: SourceFile, statement: ast.stmt, is_type_test: bool
    ) -> Iterator[str]:
        node, top = visit.node, self.top_level(file)
        yield from _CONSTRUCTS.get(type(node), ())
        if name := visit.global_read:
            words = list(self._resolve(name, visit, file, statement))
            yield from () if is_type_test else words
        elif isinstance(node, scopes.COMPREHENSIONS) and any(loop.ifs for loop in node.generators):
            yield "if"
        elif isinstance(node, ast.Compare) and {ast.In, ast.NotIn} & set(map(type, node.ops)):
            yield "in"
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and not is_type_test:
            owner = node.value.id if isinstance(node.value, ast.Name) else ""
            modules = top.modules_called(owner)
            is_called = isinstance(visit.parent, ast.Call) and visit.parent.func is node
            is_data = not is_called and (node.attr in top.attributes or hasattr(builtins, node.attr))
            if modules and not any(map(self._helper, modules)):
                yield node.attr
            elif not (modules or is_data or owner == "self"):
                self._attributes.append((node, file.path))
            yield from (f"{module}.{node.attr}" for module in modules or [owner])
        elif isinstance(node, ast.Import | ast.ImportFrom) and visit.is_deferred:
            for name in scopes.bound(node):
                yield from self._imported(node, name, None)
        elif isinstance(node, ast.Import) and not self._names:
            for helper in filter(None, (self._helper(alias.name) for alias in node.names)):
                self._run_on_import(helper)
        elif isinstance(node, ast.Call) and _last_name(node.func) in _BY_NAME:
            for argument in node.args:
                if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                    yield from re.findall(r"\w+", argument.value)

    def _resolve(self, name: str, visit: Visit, file: SourceFile, statement: ast.stmt) -> Iterator[str]:
        """A function sees a name as the whole file leaves it. Other code sees it as it is by then."""
        top = self.top_level(file)
        binders = top.binders(name, before=None if visit.is_deferred else statement)
        if file in self._hosts:
            self.follow(self._hosts[file], name)
        stars = [binder for binder in top.binders("*") if not binders and self._may_offer(binder, name)]
        if not hasattr(builtins, name):
            yield from () if binders else [name]
        elif not (name in self._shadowed and top.surely_binds(name, binders or stars, statement)):
            yield name
        binders = [binder for binder in binders or stars if not self._is_trial(binder, name)]
        if visit.is_deferred and _sets_it_first(statement, name):
            return
        self.reach(file, [*binders, *(each for each in top.changers(name) if not self._is_trial(each, name))])
        member = visit.parent.attr if isinstance(visit.parent, ast.Attribute) else None
        for binder in binders:
            yield from self._imported(binder, name, member)

    def _run_on_import(self, helper: SourceFile) -> None:
        """In a program, that is a part of the solution."""
        body = self.top_level(helper).body
        self.reach(helper, [statement for statement in body if not isinstance(statement, scopes.DEFINITIONS)])

    def _is_trial(self, statement: ast.stmt, name: str) -> bool:
        """Code that calls the solution only tries it out, also if it sets a variable that is read."""
        is_its_definition = isinstance(statement, scopes.DEFINITIONS) and statement.name == name
        return not is_its_definition and name not in self._names and bool(called(statement) & self._names)

    def _may_offer(self, star_import: ast.stmt, name: str) -> bool:
        if helper := self._helper(getattr(star_import, "module", None) or ""):
            return bool(self.top_level(helper).binders(name) or self.top_level(helper).binders("*"))
        return not hasattr(builtins, name)

    def _imported(self, binder: ast.AST, name: str, member: str | None) -> Iterator[str]:
        """What `name` stands for, if this statement imports it. A handed-in module is looked into."""
        for node in () if isinstance(binder, scopes.DEFINITIONS) else ast.walk(binder):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            for alias in node.names:
                if alias.name != "*" and name != (alias.asname or alias.name.partition(".")[0]):
                    continue
                last = name if alias.name == "*" else alias.name
                path = f"{node.module or ''}.{last}".strip(".") if isinstance(node, ast.ImportFrom) else last
                if helper := self._helper(path.rpartition(".")[0]):
                    self.follow(helper, last)
                elif (helper := self._helper(path)) and member and (alias.asname or "." not in alias.name):
                    self.follow(helper, member)
                elif helper:
                    self.reach(helper, helper.body)
                if helper and not self._names:
                    self._run_on_import(helper)
                if not helper:
                    yield from (path, *path.split("."))

    def _helper(self, module: str) -> SourceFile | None:
        """A file that is run need not have a module's name, so it goes by a slash and its path."""
        if module.startswith("/"):
            return self._files.get(module[1:])
        if not module or module.partition(".")[0] in sys.stdlib_module_names:
            return None
        endings = tuple(f"/{module.replace('.', '/')}{rest}" for rest in (".py", "/__init__.py"))
        return next((file for path, file in self._files.items() if f"/{path}".endswith(endings)), None)


def _sets_it_first(function: ast.stmt, name: str) -> bool:
    """Whether it gives a global variable a value of its own before anything reads that."""
    for statement in getattr(function, "body", ()):
        if any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(statement)):
            is_read = any(visit.global_read == name for visit in scopes.walk(statement))
            return isinstance(statement, ast.Assign) and not is_read
    return False


def _last_name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _types_in_tests(statement: ast.stmt) -> set[ast.AST]:
    """The names that only say which type a value is compared with."""
    pending: list[ast.expr] = []
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Name("isinstance" | "issubclass"), [_, kinds]) | ast.MatchClass(kinds):
                pending.append(kinds)
            case ast.Compare(left, _, [right]) if _asks_type(left) or _asks_type(right):
                pending += [left, right]
    found: set[ast.AST] = set()
    while pending:
        match kinds := pending.pop():
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                pending += items
            case ast.BinOp(left, ast.BitOr(), right):
                pending += [left, right]
            case ast.Attribute(owner):
                found.add(kinds)
                pending.append(owner)
            case ast.Name():
                found.add(kinds)
    return found


def _asks_type(node: ast.expr) -> bool:
    return _last_name(node.func) == "type" if isinstance(node, ast.Call) else _last_name(node) == "__class__"
