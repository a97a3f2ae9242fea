"""Variants of a reference: with a slip in it, with a line that must not be reached, or with other ties."""

import ast
import copy
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq, ast.LtE, ast.GtE),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_OTHER_ORDER = """
def __backwards__(items, always=False):
    return list(items)[::-1] if always or isinstance(items, (set, frozenset)) else items
"""


class Mutant(NamedTuple):
    code: str
    line: int
    change: str


def slips(source: str) -> list[Mutant]:
    return _mutants(source, _slips)


def traps(source: str) -> list[Mutant]:
    """Each ends the process when it comes to one statement."""
    # `os._exit` would be an exit like any other, which the reference may have on that very line.
    trap = ast.parse("__import__(__import__('os').name)._exit(1)").body[0]
    found = _mutants(source, lambda node: iter([trap] if isinstance(node, ast.stmt) else []))
    return [mutant._replace(change=source.split("\n")[mutant.line - 1].strip()) for mutant in found]


def tie_breaks(source: str) -> list[Mutant]:
    """Each is as defensible as the reference, unless the statement says how ties and order are settled."""
    return [mutant._replace(code=_OTHER_ORDER + mutant.code) for mutant in _mutants(source, _tie_breaks)]


def _mutants(source: str, alternatives: Callable[[ast.AST], Iterator[ast.AST]]) -> list[Mutant]:
    tree = ast.parse(source)
    original = ast.unparse(tree)
    seen = {original}
    found = []
    for node, put in list(_places(tree)):
        for alternative in alternatives(node):
            put(alternative)
            code = ast.unparse(ast.fix_missing_locations(tree))
            put(node)
            if code not in seen:
                seen.add(code)
                lines = zip_longest(original.split("\n"), code.split("\n"), fillvalue="")
                before, after = next(pair for pair in lines if pair[0] != pair[1])
                found.append(
                    Mutant(code, getattr(node, "lineno", 1), f"`{before.strip()}` -> `{after.strip()}`")
                )
    return sorted(found, key=lambda mutant: mutant.line)


def _places(parent: ast.AST) -> Iterator[tuple[ast.AST, Callable[[ast.AST], None]]]:
    """Each node that shapes an outcome, and a way to put another in its place."""
    if isinstance(parent, ast.Raise | ast.Assert):
        return
    for field, value in ast.iter_fields(parent):
        for index, node in enumerate(value if isinstance(value, list) else [value]):
            if not isinstance(node, ast.AST) or field in ("annotation", "returns") or _is_inert(node):
                continue

            def put(other: ast.AST, field: str = field, value: object = value, index: int = index) -> None:
                if isinstance(value, list):
                    value[index] = other
                else:
                    setattr(parent, field, other)

            yield node, put
            if not (isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)):
                yield from _places(node)


def _is_inert(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _slips(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator) | ast.BoolOp(op=operator):
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(operator), ()))
            yield from getattr(node, "values", ())
        case ast.Compare(ops=operators):
            for index, comparison in enumerate(operators):
                for other in _OPERATORS[type(comparison)]:
                    yield _with(node, ops=[*operators[:index], other(), *operators[index + 1 :]])
        case ast.UnaryOp(operand=operand) | ast.Call(ast.Name("abs" | "sorted" | "reversed"), [operand]):
            yield operand
        case ast.Call(ast.Attribute(operand, "lower" | "upper" | "strip" | "copy"), []):
            yield operand
        case ast.Call(ast.Name(name)) if name in _OPPOSITES:
            yield _with(node, func=ast.Name(_OPPOSITES[name]))
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(number) | float(number)):
            yield from (ast.parse(f"({number + step})", mode="eval").body for step in (1, -1))
        case ast.If() | ast.IfExp():
            yield from (_with(node, test=ast.Constant(always)) for always in (False, True))
        case ast.Break() | ast.Continue() | ast.Expr() | ast.AugAssign():
            yield ast.Pass()


def _tie_breaks(node: ast.AST) -> Iterator[ast.AST]:
    def backwards(items: ast.expr, always: bool) -> ast.expr:
        return ast.Call(ast.Name("__backwards__"), [items, ast.Constant(always)], [])

    match node:
        case ast.Call(ast.Name("sorted" | "min" | "max" | "Counter"), [items]):
            yield _with(node, args=[backwards(items, always=True)])
        case ast.Call(ast.Attribute(items, "sort")):
            yield ast.Tuple([ast.Call(ast.Attribute(items, "reverse"), [], []), node])
        case ast.Call(ast.Name("list" | "tuple") | ast.Attribute(attr="join"), [items]):
            yield _with(node, args=[backwards(items, always=False)])
        case ast.Call(ast.Name("round"), [number, *decimals]):
            yield from (_with(node, args=[nudged, *decimals]) for nudged in _nudged(number))
        case ast.FormattedValue(number, _, ast.JoinedStr([ast.Constant(str(style))])) if style.endswith("f"):
            yield from (_with(node, value=nudged) for nudged in _nudged(number))
        case ast.For(iter=items) | ast.comprehension(iter=items):
            yield _with(node, iter=backwards(items, always=False))
        case ast.If(ast.Compare(left, [ast.Lt() | ast.Gt() as operator], [right]) as test, body):
            # `if score > best: best = score` keeps the first of equals, and `>=` would keep the last.
            compared = {
                name.id for side in (left, right) for name in ast.walk(side) if isinstance(name, ast.Name)
            }
            targets = [t for statement in body for t in getattr(statement, "targets", ())]
            assigned = {
                name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)
            }
            if compared & assigned and not isinstance(right, ast.Constant):
                yield _with(node, test=_with(test, ops=[_OPERATORS[type(operator)][0]()]))


def _nudged(number: ast.expr) -> list[ast.expr]:
    """As another order of computing might leave it."""
    return [ast.BinOp(number, ast.Mult(), ast.Constant(1 + slip)) for slip in (1e-15, -1e-15)]


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
