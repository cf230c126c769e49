"""Attribute docstrings, which Python drops when it compiles, read from the source."""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise


def of_attribute(kind: type, name: str) -> str:
    """Return the docstring under the attribute, in the nearest class that declares it."""
    declared = (_attributes(base) for base in kind.__mro__ if base.__module__.startswith("handoff."))
    return next((attributes[name] for attributes in declared if name in attributes), "")


@cache
def _attributes(kind: type) -> dict[str, str]:
    found = {}
    for statement, following in pairwise([*_classes(kind.__module__).get(kind.__name__, ()), None]):
        match statement:
            case ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]):
                match following:
                    case ast.Expr(ast.Constant(str(text))):
                        found[name] = text
                    case _:
                        found[name] = ""
    return found


@cache
def _classes(module: str) -> dict[str, list[ast.stmt]]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node.body for node in tree.body if isinstance(node, ast.ClassDef)}
