"""Rewrites a test file so that each statement in a function reports itself and its values."""

import ast
import copy

HOOK = "__recorder__"
# What is inside these runs later, or many times, so its names are looked up afterwards.
_CLOSED = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.JoinedStr)
_SILENT = (ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal, ast.Pass, ast.Try, ast.ClassDef)
_RAISES = {"raises": 1, "assertRaises": 1, "assertRaisesRegex": 2}  # and how many arguments are their own


def instrument(source: str, nodes: list[ast.AST]) -> str:
    """The new source refers to the nodes of the old by their index in `nodes`, which this extends."""
    tree = _Simplify().visit(ast.parse(source))
    rewritten = copy.deepcopy(ast.fix_missing_locations(tree))
    indexes = {node: len(nodes) + offset for offset, node in enumerate(ast.walk(rewritten))}
    nodes.extend(ast.walk(tree))
    return ast.unparse(ast.fix_missing_locations(_Report(indexes).visit(rewritten)))


def called_name(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


class _Simplify(ast.NodeTransformer):
    """Leaves fewer forms to recognise."""

    _function = "given"

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self._function = node.name
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        value = node.value
        if isinstance(value, ast.Yield) and value.value:
            named = ast.Assign([ast.Name(self._function, ast.Store())], value.value)
            value.value = ast.Name(self._function, ast.Load())
            return [ast.copy_location(named, node), node]
        own = _RAISES.get(called_name(value))
        if isinstance(value, ast.Call) and own and len(value.args) > own:
            call = ast.Expr(ast.Call(value.args[own], value.args[own + 1 :], value.keywords))
            context = ast.withitem(ast.Call(value.func, value.args[:own], []))
            return ast.copy_location(ast.With([context], [ast.copy_location(call, node)]), node)
        return node

    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        match node.test:
            case ast.BoolOp(ast.And(), parts):
                return [ast.copy_location(ast.Assert(part, node.msg), node) for part in parts]
        return [node]


class _Report(ast.NodeTransformer):
    def __init__(self, indexes: dict[ast.AST, int]) -> None:
        self._indexes = indexes
        self._in_function = False

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.FunctionDef():
                outer, self._in_function = self._in_function, True
                node.body = [self.visit(statement) for statement in node.body]  # type: ignore[misc]
                self._in_function = outer
                return node
            case ast.Expr(ast.Constant() | ast.Yield()) | ast.pattern() | ast.AsyncFunctionDef():
                return node
        if not isinstance(node, _CLOSED):
            self.generic_visit(node)
        if not self._in_function or isinstance(node, (*_SILENT, ast.Starred, ast.Slice)):
            return node
        if isinstance(node, ast.stmt):
            return ast.With([ast.withitem(self._hook("statement", node))], [node])
        if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            has_slice = isinstance(node, ast.Tuple) and any(isinstance(e, ast.Slice) for e in node.elts)
            return node if has_slice else self._hook("value", node, node)
        return node

    def _hook(self, method: str, node: ast.AST, *arguments: ast.expr) -> ast.Call:
        function = ast.Attribute(ast.Name(HOOK, ast.Load()), method, ast.Load())
        return ast.Call(function, [ast.Constant(self._indexes[node]), *arguments], [])
