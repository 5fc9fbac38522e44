"""An update rule as the source of an exported script, made from the rule that the app runs."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

# What a rule asks of its Probe is a global name in the script.
_GLOBALS = {"value": "f"}


class _Standalone(ast.NodeTransformer):
    """Takes away the annotations, the Probe, and all that a rule yields but its position."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        node.args.args = [ast.arg(each.arg) for each in node.args.args if each.arg != "f"]
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        node.args = [each for each in node.args if not _is_probe(each)]
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if _is_probe(node.value):
            return ast.Name(_GLOBALS.get(node.attr, node.attr))
        return self.generic_visit(node)

    def visit_Yield(self, node: ast.Yield) -> ast.AST:
        return ast.Yield(node.value.elts[0]) if isinstance(node.value, ast.Tuple) else node


def _is_probe(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "f"


def sources_of(rule: Callable[..., Any]) -> Iterator[str]:
    """The functions that the rule calls, and then the rule."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(rule)))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and inspect.isfunction(
            called := rule.__globals__.get(node.id)
        ):
            yield from sources_of(called)
    yield ast.unparse(_Standalone().visit(tree))
