"""Turns the statements of one test into steps, as they finish."""

import ast
import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from .assertions import Assertions, Demand, is_assertion
from .instrument import called_name
from .model import CannotCarry, Step, Tolerance
from .terms import VARIABLE, Link, Origin, Script, Terms

_WHOLE_SCREEN = re.compile(r"(screen__v\d+)\.getvalue\(\)(\.r?strip\((?:'\\n')?\)|\.splitlines\(\))*")


@dataclass(eq=False)
class Statement:
    """One that is running."""

    node: ast.stmt
    terms: Terms
    ran_solution: bool = False
    typed: list[str] = field(default_factory=list)
    steps_before: int = 0


@dataclass
class Screen:
    """What the test read back at once, and the steps that printed it."""

    text: str
    steps: list[Step]
    is_settled: bool = False


class Steps:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.notes: list[str] = []
        self.tolerances: list[Tolerance] = []
        self.is_partial = False
        self.has_begun = False  # The fixtures are done, and the test itself is running.
        self._screens: dict[str, Screen] = {}
        self._unread: list[Step] = []

    def see(self, statement: Statement, node: ast.AST, value: Any, screens: list[object]) -> None:
        terms = statement.terms
        is_screen = terms.reads_the_screen(node, screens)
        terms.see(node, value, self._read_screen(value, statement) if is_screen else None)
        if isinstance(statement.node, ast.For) and node is statement.node.iter:
            self._check_heading(statement, [statement.node.iter])  # Its body would give a vaguer reason.
        if not (parameter := terms.parameter_for(node)):
            return
        # The helper's statements come before this one is finished, so the result needs a name now.
        link, seen = None, terms.seen(node)
        if seen and seen.link:
            link = seen.link
        elif terms.origin(node) and not self.script.literals.is_from_solution(value):
            link = Link(terms.code(node), value, terms.origin(node))
            if not self._uses_a_screen(link.code):
                variable = self.script.new_variable(parameter[1] or "result")
                self._append(statement, Step(f"{variable} = {link.code}"))
                statement.ran_solution, statement.typed = False, []
                link = link._replace(code=variable)
                self.script.remember(link)
            terms.see(node, value, link)
        if link:
            self.script.by_parameter[parameter] = link
        else:
            self.script.by_parameter.pop(parameter, None)

    def _uses_a_screen(self, code: str) -> bool:
        return any(match[0] in self._screens for match in VARIABLE.finditer(code))

    def _read_screen(self, captured: Any, running: Statement) -> Link:
        if running.ran_solution:
            raise CannotCarry("it calls the solution and reads the screen in one statement")
        variable = self.script.new_variable("screen")
        is_text = isinstance(captured, str)
        earlier = "".join(screen.text for screen in self._screens.values()) if is_text else ""
        text = captured.removeprefix(earlier) if is_text else captured.out
        if is_text and self._screens and not self._unread:  # A buffer can be read twice.
            variable = next(reversed(self._screens))
        else:
            self._screens[variable], self._unread = Screen(text, self._unread), []
        return Link(f"{variable}.getvalue()" if is_text else variable, captured, Origin.SOLUTION)

    def add(self, statement: Statement, error: BaseException | None, around: list[Statement]) -> None:
        node, terms = statement.node, statement.terms
        parts = _own_parts(node)
        for part in parts:
            terms.check_helper_calls(part)
        if not any(map(terms.origin, parts)):
            self._add_unrelated(statement)
        elif hasattr(node, "body") or isinstance(node, ast.Match):
            if statement.ran_solution or not all(map(_is_raises, map(terms.value, parts))):
                self._check_heading(statement, parts)
        elif error:
            self._add_raising(statement, error, around)
        elif is_assertion(node):
            self._add_demand(statement, Assertions(terms, self.script.literals).demand(node))
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.Return):
            self._add_assignment(statement, node)
        elif isinstance(node, ast.Expr):
            if not terms.is_helper_call(node.value):
                # The test ignores this result, so the judge must too.
                ignore = "" if terms.value(node.value) is None else "_ = "
                self._append(statement, Step(ignore + terms.code(node.value)))
        else:
            self._add_change(statement)

    def _append(self, statement: Statement, step: Step) -> None:
        step.stdin = "".join(f"{line}\n" for line in statement.typed)
        self.script.steps.append(step)
        step.is_set_up = not self.has_begun
        if statement.ran_solution and self.has_begun:
            self._unread.append(step)

    def _add_unrelated(self, statement: Statement) -> None:
        node, terms = statement.node, statement.terms
        if statement.ran_solution:
            raise CannotCarry("it reaches the solution in a way that cannot be followed")
        for target in _targets(node):
            for part in ast.walk(target):
                if isinstance(part, ast.Name | ast.Attribute):
                    self.script.by_name.pop(terms.key(part), None)
        call = node.value if isinstance(node, ast.Expr) else node
        if (is_assertion(node) or called_name(call) == "match") and not terms.is_helper_call(call):
            self.notes.append(f"line {node.lineno} is left out, since it checks no result of a call")

    def _check_heading(self, statement: Statement, parts: list[ast.expr]) -> None:
        if statement.ran_solution or Origin.SOLUTION in map(statement.terms.origin, parts):
            word = type(statement.node).__name__.lower()
            raise CannotCarry(f"its `{word}` depends on the solution; use a plain assertion, or `all(...)`")

    def _add_change(self, statement: Statement) -> None:
        node, terms = statement.node, statement.terms
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            link = self.script.by_name.get(terms.key(node.target))
            if not link:
                raise CannotCarry(f"it adds results up in `{node.target.id}`; use `sum(...)`")
            self.script.by_name[terms.key(node.target)] = link._replace(value=terms.look_up(node.target))
            value = terms.rewrite(node.value)
            assert isinstance(value, ast.expr)
            code = ast.unparse(ast.AugAssign(ast.Name(link.code), node.op, value))
        else:
            code = terms.code(node)
        self._append(statement, Step(code))

    def _add_assignment(self, statement: Statement, node: ast.Assign | ast.AnnAssign | ast.Return) -> None:
        assert node.value
        terms, script = statement.terms, self.script
        seen, targets = terms.seen(node.value), _targets(node)
        is_alias = all(isinstance(target, ast.Name) for target in targets)
        origin, value = terms.origin(node.value), terms.value(node.value)
        link = seen.link if seen else None
        if isinstance(node.value, ast.JoinedStr) and is_alias:
            # This is nearly always a message for an assertion, so it gets no step of its own.
            code = "a_text_that_cannot_be_written_down"
            with suppress(CannotCarry, ValueError):
                code = terms.code(node.value)
            link = Link(code, value, origin)
        else:
            code = terms.code(node.value)
        if self._uses_a_screen(code):
            link = Link(code, value, Origin.SOLUTION)
            if isinstance(targets[0] if targets else None, ast.Tuple):
                self._unpack_screen(terms, targets[0], code)
                return
        if isinstance(node, ast.Return):
            if not link:
                link = Link(script.new_variable("result"), value, Origin.SOLUTION)
                self._append(statement, Step(f"{link.code} = {code}"))
                script.remember(link)
            script.by_function[terms.function] = link
        elif link and is_alias:
            for target in targets:
                script.by_name[terms.key(target)] = link
        else:
            names = [self._bind(terms, target, origin) for target in targets]
            self._append(statement, Step(" = ".join([*names, code])))

    def _unpack_screen(self, terms: Terms, target: ast.expr, code: str) -> None:
        for index, name in enumerate(getattr(target, "elts", ())):
            link = Link(f"{code}[{index}]", terms.look_up(name), Origin.SOLUTION)
            self.script.by_name[terms.key(name)] = link

    def _bind(self, terms: Terms, target: ast.expr, origin: Origin) -> str:
        if isinstance(target, ast.Tuple | ast.List):
            return "(" + "".join(f"{self._bind(terms, part, origin)}, " for part in target.elts) + ")"
        if isinstance(target, ast.Starred):
            return "*" + self._bind(terms, target.value, origin)
        if isinstance(target, ast.Name):
            name = target.id
        elif isinstance(target, ast.Attribute) and not terms.origin(target.value):
            name = target.attr
        else:
            return terms.code(target)
        link = Link(self.script.new_variable(name), terms.look_up(target), origin)
        self.script.by_name[terms.key(target)] = link
        self.script.remember(link)
        return link.code

    def _add_demand(self, statement: Statement, demand: Demand) -> None:
        code = _tidy(demand.code)
        for variable, screen in self._screens.items():
            code = re.sub(rf"\b{variable}(\.out\b|\[0\])", f"{variable}.getvalue()", code)
            if re.search(rf"\b{variable}\b(?!\.getvalue)", code):
                raise CannotCarry("it checks stderr, which is not compared")
            if not re.search(rf"\b{variable}\b", code):
                continue
            if not screen.steps:
                raise CannotCarry("it checks the screen before it has called the solution")
            for step in screen.steps:
                step.ties += f" {variable}"
            if demand.is_equality and _WHOLE_SCREEN.fullmatch(code) and not screen.is_settled:
                screen.steps[-1].prints, screen.steps[-1].is_checked = screen.text, True
                return
            self._redirect(variable, screen)
        self.is_partial |= not demand.is_equality
        self.notes += [demand.note] if demand.note else []
        if demand.tolerance:
            self.tolerances.append(demand.tolerance)
        elif demand.is_equality and re.search(r"(?<![\w'])\d", demand.returns or ""):
            self.tolerances.append(Tolerance())
        self._append(statement, Step(code, is_checked=True, returns=demand.returns))

    def _redirect(self, variable: str, screen: Screen) -> None:
        """The script catches the text itself, where the test asks less than all of it."""
        if screen.is_settled:
            return
        if any(step.stdin or step.is_checked for step in screen.steps):
            raise CannotCarry("it checks a part of the screen along with input or a result; compare it all")
        screen.is_settled = True
        contextlib, io = self.script.literals.module("contextlib"), self.script.literals.module("io")
        for step in screen.steps:
            step.code = f"with {contextlib}.redirect_stdout({variable}):\n    {step.code}"
        first = next(at for at, step in enumerate(self.script.steps) if step is screen.steps[0])
        self.script.steps.insert(first, Step(f"{variable} = {io}.StringIO()"))

    def _add_raising(self, statement: Statement, error: BaseException, around: list[Statement]) -> None:
        node, terms, literals = statement.node, statement.terms, self.script.literals
        found = [(o, o.terms.value(part)) for o in around for part in _own_parts(o.node)]
        found = [(outer, context) for outer, context in found if _is_raises(context)]
        if not found:
            raise CannotCarry("it catches an exception with `try`; use `pytest.raises` or `assertRaises`")
        outer, context = found[-1]
        if any(not step.is_literal for step in self.script.steps[outer.steps_before :]):
            self.notes.append(f"the exception must now come from line {node.lineno}, and no earlier one")
        classes = getattr(context, "expected_exceptions", None) or context.expected
        classes = classes if isinstance(classes, tuple) else (classes,)
        pattern = getattr(context, "match", None) or getattr(context, "expected_regex", None)
        if getattr(context, "check", None):
            raise CannotCarry("the `check` of `pytest.raises` has no counterpart in an exercise")
        code = terms.code(_raising_part(terms, node))
        variable = self.script.new_variable("error")
        caught = literals.write(classes if classes[1:] else classes[0])
        catching = f"{variable} = None\ntry:\n{textwrap.indent(code, '    ')}\n"
        catching += f"except {caught} as caught:\n    {variable} = caught"
        step = Step(code, True, raises=classes[0].__name__, catching=catching, error=variable)
        self._append(statement, step)
        self.script.remember(Link(variable, error, Origin.SOLUTION))
        # `raises` takes one class, and the most specific one that any case names would win.
        if classes[1:] or type(error) is not classes[0] or code.partition(" ")[0] == "del":
            self.script.steps.append(Step(f"{variable} is not None", True, returns="True"))
            self.is_partial = True
        if pattern:
            flags = f", {pattern.flags}" if pattern.flags != re.UNICODE else ""
            search = f"{literals.module('re')}.search({pattern.pattern!r}, str({variable}){flags})"
            self.script.steps.append(Step(f"bool({search})", True, returns="True"))


def _own_parts(node: ast.stmt) -> list[ast.expr]:
    """The expressions of a statement, without its body or the message of an assertion."""
    match node:
        case ast.Assert(test):
            return [test]
        case ast.With(items):
            return [item.context_expr for item in items]
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _targets(node: ast.stmt) -> list[ast.expr]:
    if isinstance(node, ast.Assign):
        return node.targets
    return [node.target] if isinstance(node, ast.AnnAssign) else []


def _raising_part(terms: Terms, node: ast.stmt) -> ast.AST:
    """An assertion or a new name around the call never got its turn."""
    match node:
        case ast.Assert(ast.Compare(value)) if terms.origin(value) and not terms.seen(value):
            return value
        case ast.Expr(ast.Call(args=[value, *_])) if is_assertion(node):
            return value
        case ast.Assert(value) | ast.Expr(value) | ast.Assign([ast.Name() | ast.Tuple()], value):
            return value
        case ast.Return(value) if value:
            return value
    return node


def _is_raises(context: object) -> bool:
    return type(context).__name__ in ("RaisesExc", "_AssertRaisesContext")


def _tidy(code: str) -> str:
    return ast.unparse(ast.parse(code))
