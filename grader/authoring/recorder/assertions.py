"""What an assertion demands of the solution, as an expression and its value."""

import ast
import inspect
from contextlib import suppress
from typing import Any, NamedTuple

from .instrument import called_name
from .literals import Literals, is_plain
from .model import CannotCarry, Tolerance
from .terms import Origin, Terms
from .tolerances import Margin, covering

_EQUAL = ("Equal", "Equals", "ListEqual", "TupleEqual", "DictEqual", "SetEqual", "MultiLineEqual")
_CONDITIONS = {
    "NotEqual": "{} != {}",
    "Is": "{} is {}",
    "IsNot": "{} is not {}",
    "IsNone": "{} is None",
    "IsNotNone": "{} is not None",
    "In": "{} in {}",
    "NotIn": "{} not in {}",
    "IsInstance": "isinstance({}, {})",
    "NotIsInstance": "not isinstance({}, {})",
    "Greater": "{} > {}",
    "GreaterEqual": "{} >= {}",
    "Less": "{} < {}",
    "LessEqual": "{} <= {}",
    "Regex": "bool(re.search({1}, {0}))",
    "NotRegex": "not re.search({1}, {0})",
}


class Demand(NamedTuple):
    code: str
    returns: str | None = "True"
    expected: Any = None  # the teacher's value, where the demand is equality
    is_equality: bool = False
    tolerance: Tolerance | None = None
    note: str = ""


def is_assertion(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return called_name(statement.value).startswith("assert")
    return isinstance(statement, ast.Assert)


class Assertions:
    def __init__(self, terms: Terms, literals: Literals) -> None:
        self._terms = terms
        self._literals = literals

    def demand(self, statement: ast.stmt) -> Demand:
        if isinstance(statement, ast.Assert):
            return self._truth(statement.test)
        assert isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
        call = statement.value
        name = called_name(call).removeprefix("assert")
        if name == "True":
            return self._truth(call.args[0])
        if name == "False":
            return Demand(f"bool({self._terms.code(call.args[0])})", "False")
        if name in _EQUAL:
            return self._equal(*call.args[:2])
        if name == "CountEqual":
            return self._same_items(*call.args[:2])
        if name == "SequenceEqual":
            actual, expected = self._sides(*call.args[:2])
            return self._value(f"list({self._terms.code(actual)})", list(self._terms.value(expected)))
        if name == "Is" and isinstance(self._terms.value(call.args[1]), bool):
            return self._value(self._terms.code(call.args[0]), self._terms.value(call.args[1]))
        if template := _CONDITIONS.get(name):
            if "re.search" in template:
                self._literals.module("re")
            return Demand(template.format(*map(self._terms.code, call.args[: template.count("{")])))
        if demand := self._closeness(call):
            return demand
        raise CannotCarry(f"`{called_name(call)}` has no counterpart in an exercise")

    def _truth(self, test: ast.expr) -> Demand:
        terms = self._terms
        match test:
            case ast.Compare(left, [ast.Eq()], [right]):
                return self._equal(left, right)
            case ast.Compare(left, [ast.Is()], [right]) if isinstance(terms.value(right), bool):
                return self._value(terms.code(left), terms.value(right))
            case ast.Compare(
                ast.Call(ast.Name("abs"), [ast.BinOp(left, ast.Sub(), right)]),
                [ast.Lt() | ast.LtE()],
                [limit],
            ) if not terms.origin(limit):
                return self._near(left, right, Margin(float(terms.value(limit)), 0))
            case ast.Compare() | ast.Call(ast.Name("isinstance" | "all" | "any")):
                return Demand(terms.code(test))
            case ast.UnaryOp(ast.Not(), operand):
                return Demand(f"bool({terms.code(operand)})", "False")
            case ast.Call() if demand := self._closeness(test):
                return demand
        return Demand(f"bool({terms.code(test)})")

    def _sides(self, left: ast.expr, right: ast.expr) -> tuple[ast.expr, ast.expr]:
        """The solution's side comes first. The other must not depend on the solution."""
        if self._terms.origin(left) == self._terms.origin(right):
            raise CannotCarry("it compares two results of the solution loosely")
        return (left, right) if self._terms.origin(left) > self._terms.origin(right) else (right, left)

    def _equal(self, left: ast.expr, right: ast.expr) -> Demand:
        terms = self._terms
        for approximate, other in ((right, left), (left, right)):
            if type(terms.value(approximate)).__name__.startswith("Approx"):
                return self._approximately(other, approximate)
        if terms.origin(left) != terms.origin(right):
            actual, expected = self._sides(left, right)
            values = [terms.value(actual), terms.value(expected)]
            # To Python `1 == True`, but to the judge it is not.
            if is_plain(values) and not any(type(value).__name__ == "bool" for value in values):
                return self._value(terms.code(actual), values[1])
        is_equality = isinstance(terms.value(right), bool)
        return Demand(f"{terms.code(left)} == {terms.code(right)}", is_equality=is_equality)

    def _value(self, code: str, expected: object) -> Demand:
        if expected is None:  # A script ignores an earlier step that gives None.
            return Demand(f"{code} is None", is_equality=True)
        return Demand(code, self._literals.write(expected), expected, is_equality=True)

    def _same_items(self, left: ast.expr, right: ast.expr) -> Demand:
        actual, expected = self._sides(left, right)
        items, code = list(self._terms.value(expected)), self._terms.code(actual)
        if not any(isinstance(item, set | frozenset) for item in items):
            with suppress(TypeError):
                return Demand(f"sorted({code})", self._literals.write(sorted(items)))
        written = self._literals.write(items)
        counts = f"len(got) == {len(items)} and all(got.count(x) == wanted.count(x) for x in wanted)"
        return Demand(f"(lambda got, wanted: {counts})(list({code}), {written})")

    def _approximately(self, actual: ast.expr, node: ast.expr) -> Demand:
        if self._terms.origin(node) == Origin.SOLUTION:
            raise CannotCarry("it compares two results of the solution loosely")
        approx = self._terms.value(node)
        usual = 1e-6 if approx.abs is None else 0
        margin = Margin(
            1e-12 if approx.abs is None else float(approx.abs),
            usual if approx.rel is None else float(approx.rel),
        )
        code = self._terms.code(actual)
        if isinstance(approx.expected, list | tuple):  # Any kind of sequence will do.
            code = f"list({code})"
        elif getattr(approx.expected, "shape", None):
            code = f"{self._literals.module('numpy')}.asarray({code})"
        return self._within(code, margin, self._terms.value(actual), approx.expected)

    def _closeness(self, call: ast.Call) -> Demand | None:
        """The functions of unittest, math, NumPy and pandas that compare two values."""
        function, name = self._terms.value(call.func), called_name(call)
        package = str(getattr(function, "__module__", "")).partition(".")[0]
        if package not in ("unittest", "math", "numpy", "pandas") or len(call.args) < 2:
            return None
        try:
            signature = inspect.signature(function)
        except ValueError:
            return None
        keywords = {str(keyword.arg): self._terms.value(keyword.value) for keyword in call.keywords}
        bound = signature.bind(*map(self._terms.value, call.args), **keywords)
        bound.apply_defaults()
        given, (left, right) = bound.arguments, call.args[:2]
        match package, name:
            case "unittest", "assertAlmostEqual":
                places = 7 if given["places"] is None else given["places"]
                delta = 0.5 * 10.0**-places if given["delta"] is None else given["delta"]
                return self._near(left, right, Margin(delta, 0))
            case "math", "isclose":
                return self._near(left, right, Margin(given["abs_tol"], given["rel_tol"]))
            case "numpy", "isclose" | "allclose" | "assert_allclose":
                return self._near(left, right, Margin(given["atol"], given["rtol"], True), as_array=True)
            case "numpy", "assert_almost_equal" | "assert_array_almost_equal":
                return self._near(left, right, Margin(1.5 * 10.0 ** -given["decimal"], 0), as_array=True)
            case "numpy", "array_equal" | "assert_array_equal":
                return self._near(left, right, Margin(0, 0), as_array=True)._replace(tolerance=None)
            case "pandas", "assert_frame_equal" | "assert_series_equal":
                if keywords.keys() - {"atol", "rtol", "check_dtype", "check_names"}:
                    raise CannotCarry(f"the options of `{name}` have no counterpart in an exercise")
                margin = Margin(keywords.get("atol", 1e-8), keywords.get("rtol", 1e-5), True)
                note = "tables are compared on their data and labels, and not on their types or names"
                return self._near(left, right, margin)._replace(note=note)
        return None

    def _near(self, left: ast.expr, right: ast.expr, margin: Margin, as_array: bool = False) -> Demand:
        actual, expected = self._sides(left, right)
        code, result = self._terms.code(actual), self._terms.value(actual)
        if as_array and hasattr(result, "__len__"):  # NumPy takes a list for an array.
            code = f"{self._literals.module('numpy')}.asarray({code})"
        return self._within(code, margin, result, self._terms.value(expected))

    def _within(self, code: str, margin: Margin, result: Any, expected: Any) -> Demand:
        tolerance = covering(margin, result, expected)
        note = ""
        if (
            tolerance.absolute > 1.1 * margin.absolute + 1e-7
            or tolerance.relative > 1.1 * margin.relative + 1e-7
        ):
            note = "its tolerance is wider, since it now lies around the solution's own result"
        is_number = isinstance(expected, int | float) and isinstance(result, int | float)
        returns = self._literals.write(expected) if is_number else None
        return Demand(code, returns, expected, True, tolerance, note)
