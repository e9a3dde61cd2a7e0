"""Choosing which of the reporters' scripts to try first."""

import ast
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from faultatlas_classifier.repro import preparing
from faultatlas_classifier.repro.releases.recipes import Recipe
from faultatlas_miner.records import Script

_MAX_BLOCKS = 20
_OUTSIDE_DATA = re.compile(
    r"https?://|\b(open|load|loadtxt|imread|read_csv|listdir|from_pretrained|load_inference_model|input)\("
    r"|\.datasets?\.|pretrained=True|parse_args|sys\.argv"
)
_CHECK = re.compile(r"^\s*assert\b|\braise AssertionError\b|\bassert(_[a-z]|[A-Z])\w*\(", re.MULTILINE)
_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Handicap(NamedTuple):
    """What stands between a script and a verdict, the worst first. Lower sorts earlier."""

    undefined_names: int
    missing_packages: int
    only_declares: bool
    needs_data: bool
    needs_absent_gpu: bool
    other_era: bool
    length: int


def scripts_in(blocks: Iterable[Script], recipe: Recipe | None) -> list[str]:
    """The programs that can be made of an issue's blocks of code."""
    imports = recipe.imports if recipe else {}
    earlier: dict[int | None, list[str]] = {}
    programs = []
    for block in list(blocks)[:_MAX_BLOCKS]:
        if (code := preparing.repair(block.code)) and _is_program(code):
            same_author = earlier.setdefault(block.comment, [])
            programs.append(_completed(code, same_author, imports))
            same_author.append(code)
    return list(dict.fromkeys(programs))


def _is_program(code: str) -> bool:
    """A shape, a setting or a word of a log may well compile."""
    tree = preparing.parse(code)
    return tree is not None and any(isinstance(node, ast.Call | ast.Import | ast.ImportFrom) for node in ast.walk(tree))


def _completed(code: str, earlier: Sequence[str], imports: Mapping[str, str]) -> str:
    """Put in front of a block the earlier ones that define what it uses: people paste a model, then its use."""
    for block in reversed(earlier):
        tree, before = preparing.parse(code), preparing.parse(block)
        needed = tree and before and preparing.undefined_names(tree) & preparing.bound_names(before)
        if needed and (needed - imports.keys() or _only_declares(block)) and preparing.parse(f"{block}\n{code}"):
            code = f"{block}\n{code}"
    return preparing.add_imports(code, imports)


def _only_declares(code: str) -> bool:
    tree = preparing.parse(code)
    return tree is None or all(isinstance(statement, _DECLARATIONS) for statement in tree.body)


def states_a_check(code: str) -> bool:
    return bool(_CHECK.search(code))


def handicap(
    code: str, recipe: Recipe | None, *, reported_on: str | None, releases: Collection[str], has_gpu: bool
) -> Handicap:
    tree = preparing.parse(code) or ast.Module([], [])
    plain = preparing.without_comments(code)
    majors = {release.partition(".")[0] for release in releases}
    return Handicap(
        undefined_names=len(preparing.undefined_names(tree)),
        missing_packages=len(preparing.imported_packages(tree) - {"numpy", recipe.module if recipe else None}),
        only_declares=_only_declares(code),
        needs_data=bool(_OUTSIDE_DATA.search(plain)),
        needs_absent_gpu=not has_gpu and bool(recipe and recipe.patterns.uses_gpu.search(plain)),
        other_era=(reported_on or "").partition(".")[0] not in majors,
        length=len(plain),
    )
