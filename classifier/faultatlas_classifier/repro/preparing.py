"""Making a runnable script of the code in an issue. The code is only ever parsed here, never run."""

import ast
import builtins
import copy
import re
import sys
import textwrap
import warnings
from collections.abc import Mapping
from functools import lru_cache

MAX_CHARACTERS = 40_000

_COMMON_IMPORTS = {
    "np": "import numpy as np",
    "numpy": "import numpy",
    "Image": "from PIL import Image",
    "Path": "from pathlib import Path",
    "partial": "from functools import partial",
    "OrderedDict": "from collections import OrderedDict",
    **{
        name: f"import {name}"
        for name in (
            *("collections", "copy", "functools", "gc", "itertools", "json", "math", "os", "pickle", "random", "re"),
            *("sys", "tempfile", "time", "unittest", "warnings"),
        )
    },
}
_PREDEFINED = {*dir(builtins), "__file__", "exit", "quit"}
# A notebook's `!pip install` goes too: nothing is installed because an issue says so.
_NOTEBOOK_LINE = re.compile(r"^([ \t]*)(?:[!%]|\$ |pip3? install ).*$", re.MULTILINE)
_OLD_PRINT = re.compile(r"^([ \t]*)print ([^(\s].*)$", re.MULTILINE)
# Markdown reads the underscores as emphasis, and they are gone from text that was copied off the page.
_EATEN_UNDERSCORES = (
    (re.compile(r"^from future import", re.MULTILINE), "from __future__ import"),
    (re.compile(r"""^if name == (['"])main\1""", re.MULTILINE), "if __name__ == '__main__'"),
)
_CHANCE = re.compile(
    r"\bimport .*\b(random|secrets|threading|uuid)\b|\b(if|assert|while)\b.*(rand|time)|randint|urandom"
)
_SETS_UP_THE_PROCESS = re.compile(r"environ|putenv|sys\.(path|modules)|importlib|setrlimit")


@lru_cache(maxsize=256)
def parse(code: str) -> ast.Module | None:
    """The syntax tree, which is shared between callers and must not be changed. None when it does not compile."""
    if len(code) > MAX_CHARACTERS:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
            # Some mistakes, such as a `return` outside a function, only the compiler sees.
            compile(tree, "repro.py", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree


def repair(code: str) -> str | None:
    """The code as it compiles, or None when it is not Python."""
    code = textwrap.dedent(code.replace("\xa0", " ")).strip("\n") + "\n"
    for pattern, original in _EATEN_UNDERSCORES:
        code = pattern.sub(original, code)
    if parse(code):
        return code
    code = _OLD_PRINT.sub(r"\1print(\2)", _NOTEBOOK_LINE.sub(r"\1pass", code))
    return code if parse(code) else None


def add_imports(code: str, known: Mapping[str, str]) -> str:
    """Import the names that the code uses without defining, where they can mean only one thing."""
    tree = parse(code)
    imports = _COMMON_IMPORTS | dict(known)
    missing = sorted(imports[name] for name in undefined_names(tree) & imports.keys()) if tree else []
    if tree is None or not missing:
        return code
    lines = code.split("\n")
    futures = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
    at = (futures[-1].end_lineno or 0) if futures else 0
    return "\n".join([*lines[:at], *missing, *lines[at:]])


def undefined_names(tree: ast.Module) -> set[str]:
    """The names that are read, and bound nowhere at all."""
    read, bound, _ = _names(tree)
    return set() if "*" in bound else read - bound - _PREDEFINED


def bound_names(tree: ast.Module) -> set[str]:
    return _names(tree)[1]


def imported_packages(tree: ast.Module) -> set[str]:
    """The top-level packages that the code imports, the standard library apart. A relative import is `.`."""
    return _names(tree)[2] - sys.stdlib_module_names


@lru_cache(maxsize=256)
def _names(tree: ast.Module) -> tuple[set[str], set[str], set[str]]:
    """Those that are read, those that are bound, and the imported packages, from one walk."""
    read, bound, packages = set(), set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(ctx=ast.Load()):
                read.add(node.id)
            case ast.Name(ctx=ast.Store()):
                bound.add(node.id)
            case ast.arg():
                bound.add(node.arg)
            case ast.alias():
                bound.add(node.asname or node.name.partition(".")[0])
            case ast.Import():
                packages |= {alias.name.partition(".")[0] for alias in node.names}
            case ast.ImportFrom():
                packages.add("." if node.level else (node.module or "").partition(".")[0])
            case _ if isinstance(name := getattr(node, "name", None), str):
                bound.add(name)
    return read, bound, packages


@lru_cache(maxsize=256)
def without_comments(code: str) -> str:
    """The code in one spelling, for searching. A string that stands alone is a comment too: errors are pasted so."""
    tree = parse(code)
    if tree is None:
        return code
    try:
        plain = copy.deepcopy(tree)
        for node in ast.walk(plain):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = ...
        return ast.unparse(plain)
    except (RecursionError, ValueError):
        return code


def depends_on_chance(code: str) -> bool:
    """Whether chance seems to decide what the code does, and not only the values that it computes with."""
    return any(_CHANCE.search(line[:300]) for line in without_comments(code).split("\n"))


def needs_cold_start(code: str, module: str) -> bool:
    """Whether it could matter that the framework was imported before the script began.

    It does to a script that sets flags first, and to one that loads another native library, since clashes between
    libraries depend on their order.
    """
    tree = parse(code)
    return not tree or bool(imported_packages(tree) - {module, "numpy"} or _SETS_UP_THE_PROCESS.search(code))
