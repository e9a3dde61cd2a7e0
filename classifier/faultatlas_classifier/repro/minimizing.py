"""Shrinking a script, statement by statement, for as long as a test of it holds."""

import ast
from collections.abc import Callable, Iterator
from functools import cache

_BLOCKS = ("body", "orelse", "finalbody")


def minimize(code: str, still_fails: Callable[[str], bool]) -> str:
    """Delete statements at every depth, and unwrap compound ones, until no single such change keeps the failure."""
    tree = ast.parse(code)
    verdict = cache(still_fails)

    def holds(block: list[ast.stmt], statements: list[ast.stmt]) -> bool:
        before, block[:] = block[:], statements or [ast.Pass()]
        if ast.dump(ast.Module(before, [])) == ast.dump(ast.Module(block, [])) or not verdict(ast.unparse(tree) + "\n"):
            block[:] = before
            return False
        return True

    shrunk = True
    while shrunk:
        # No `any`: a pass goes on through the later blocks after the first success.
        shrunk = sum(_shrink(block, holds) for block in _blocks(tree)) > 0
    return ast.unparse(tree) + "\n"


def _shrink(block: list[ast.stmt], holds: Callable[[list[ast.stmt], list[ast.stmt]], bool]) -> int:
    """Large stretches go first, and from the end, since a statement is needed by those after it."""
    changes, size = 0, len(block)
    while size:
        for start in reversed(range(0, len(block), size)):
            changes += holds(block, block[:start] + block[start + size :])
        size //= 2
    for index in reversed(range(len(block))):
        if isinstance(compound := block[index], ast.If | ast.For | ast.While | ast.With | ast.Try):
            changes += holds(block, block[:index] + compound.body + block[index + 1 :])
    return changes


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """Outermost first. A block's children are looked up after it has been shrunk."""
    for name in _BLOCKS:
        if isinstance(block := getattr(node, name, None), list) and block:
            yield block
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield from _blocks(child)
