"""The strategy, as `given` would spell it, that a type hint stands for."""

import ast

_PLAIN = {
    "int": "integers(-100, 100)",
    "float": "numbers(-100, 100)",
    "str": "text()",
    "bool": "booleans()",
    "none": "none()",
    "any": "integers(-100, 100)",
    "object": "integers(-100, 100)",
    "ndarray": "lists(numbers(-100, 100), min_size=1).map(lambda xs: numpy.array(xs, dtype=float))",
    "series": "lists(numbers(-100, 100), min_size=1).map(lambda xs: pandas.Series(xs, dtype=float))",
}
_FUNCTIONS = {
    (1, False): "lambda x: x, lambda x: -x, lambda x: x * x, lambda x: x + 1, lambda x: x % 3",
    (1, True): "lambda x: x > 0, lambda x: x % 2 == 0, lambda x: x < 10, lambda x: True, lambda x: False",
    (2, False): "lambda a, b: a + b, lambda a, b: a - b, lambda a, b: 2 * a - b, max, min",
    (2, True): "lambda a, b: a < b, lambda a, b: a >= b, lambda a, b: a == b",
}


def strategy_for(hint: str) -> str:
    return _strategy(ast.parse(hint, mode="eval").body)


def _strategy(hint: ast.expr) -> str:
    if isinstance(hint, ast.Constant) and isinstance(hint.value, str):
        return strategy_for(hint.value)
    if isinstance(hint, ast.BinOp):
        return f"one_of({_strategy(hint.left)}, {_strategy(hint.right)})"
    base, inner = (hint.value, hint.slice) if isinstance(hint, ast.Subscript) else (hint, ast.Tuple([]))
    arguments = inner.elts if isinstance(inner, ast.Tuple) else [inner]
    name = ast.unparse(base).rpartition(".")[2].lower()
    if name in _PLAIN:
        return _PLAIN[name]
    if name == "literal":
        return f"sampled_from({ast.unparse(ast.List(arguments))})"
    if name == "callable":
        return _function(hint, arguments)
    items = [_strategy(argument) for argument in arguments if ast.unparse(argument) != "..."]
    first, last = (items or [_PLAIN["int"]])[0], (items or [_PLAIN["int"]])[-1]
    match name:
        case "tuple" if len(items) == len(arguments) > 0:
            return f"tuples({', '.join(items)})"
        case "tuple":
            return f"lists({first}).map(tuple)"
        case "list" | "sequence" | "iterable" | "collection":
            return f"lists({first})"
        case "set":
            return f"sets({first})"
        case "dict" | "mapping":
            return f"dictionaries({first}, {last})"
        case "optional":
            return f"one_of(none(), {first})"
        case "union":
            return f"one_of({', '.join(items)})"
    return f"from_type({ast.unparse(hint)})"


def _function(hint: ast.expr, arguments: list[ast.expr]) -> str:
    match arguments:
        case [ast.List(parameters), result] if all(ast.unparse(p) in ("int", "float") for p in parameters):
            if choices := _FUNCTIONS.get((len(parameters), ast.unparse(result) == "bool")):
                return f"sampled_from([{choices}])"
    raise ValueError(f"no values are known for `{ast.unparse(hint)}`")
