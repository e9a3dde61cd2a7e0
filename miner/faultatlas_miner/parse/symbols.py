"""Reducing a native symbol to its name: no mangling, return type, templates, arguments or offset."""

import re
from functools import lru_cache

_DECORATION = re.compile(
    r"\(anonymous namespace\)::|`anonymous namespace'::|\[?abi:cxx11\]?|(?:non-)?virtual thunk to "
)
_PROSE = re.compile(r"[^\x00-\x7f].*", re.S)
_PART = re.compile(r"operator(?:\(\)|<<=?|>>=?|->|[<>]=?| new| delete)|[<>(]")
_OFFSET = re.compile(r" ?\+ ?(?:0x[0-9a-f]+|\d+)\b.*| \[clone .*|@@?[A-Za-z].*")
_NAME = re.compile(r"[A-Za-z_~][\w:~.$]*(?:\(\)|[-+*/%&|^!=<>\[\]]{1,3}|\0\w+)?", re.A)
_CLONE = re.compile(r"(?:\.(?:cold|part|isra|constprop|lto_priv|localalias)(?:\.\d+)?)+$")
_MANGLED_PART = re.compile(r"(\d+)|L[a-z]n?\d+E|[ST][0-9A-Z]*_|S[a-z]|[CD][0-3]|cl|.")
_STANDARD = {"St": "std", "Ss": "std::string", "Sa": "std::allocator", "cl": "operator()"}
_LONGEST = 4000


def reduce_symbol(symbol: str | None) -> str | None:
    """`void phi::AddKernel<float>(phi::Tensor const&) + 12` gives `phi::AddKernel`; `??` gives None."""
    return _reduce(symbol[:_LONGEST].strip()) if symbol else None


@lru_cache(maxsize=1 << 14)
def _reduce(symbol: str) -> str | None:
    if symbol.startswith(("_Z", "__Z")):
        return _demangle(symbol.lstrip("_")[1:]) or symbol.split()[0]
    head, called = _without_templates(_DECORATION.sub("", _PROSE.sub("", symbol)))
    words = _OFFSET.sub("", head).split()
    if not words:
        return None
    # The name follows the return type. Without an argument list, what follows the name may be anything.
    qualified = [word for word in words[:3] if "::" in word and word != "std::string"]
    name = _NAME.match((words[-1] if called and len(words) <= 5 else (qualified or words)[0]).lstrip("*&"))
    return _CLONE.sub("", name[0]).replace("\0", " ").rstrip(":.") if name else None


def _without_templates(symbol: str) -> tuple[str, bool]:
    """The text up to the argument list, and whether there is one."""
    kept, depth, done = [], 0, 0
    for part in _PART.finditer(symbol):
        if depth == 0:
            kept.append(symbol[done : part.start()])
            if part[0] == "(":
                return "".join(kept), True
            if len(part[0]) > 1:
                kept.append(part[0].replace(" ", "\0"))
        depth = max(0, depth + (part[0] == "<") - (part[0] == ">"))
        done = part.end()
    return "".join(kept) + ("" if depth else symbol[done:]), False


def _demangle(encoding: str) -> str:
    """The qualified name in an Itanium encoding.

    Only the name is wanted, so types are skipped, not parsed: that is linear, and also reads a symbol that was cut off.
    """
    encoding = encoding.lstrip("ZL")
    nested = encoding.startswith("N")
    names: list[str] = []
    offset, depth = int(nested), 0
    while part := _MANGLED_PART.match(encoding, offset):
        offset = part.end() + int((part[1] or "0")[:4])
        if part[0] in "INXJFL" and (depth or part[0] == "I"):
            depth += 1
        elif part[0] == "E":
            depth -= 1
        elif depth == 0 and (name := _name_of(part, encoding[part.end() : offset], names)):
            names.append(name)
        if depth < 0 or (not nested and names and names != ["std"]):
            break
    return "::".join(names)


def _name_of(part: re.Match[str], identifier: str, outer: list[str]) -> str | None:
    if part[1]:
        return None if identifier == "cxx11" or identifier.startswith("_GLOBAL__N") else identifier
    if len(part[0]) == 2 and part[0][0] in "CD" and outer:
        return outer[-1] if part[0][0] == "C" else f"~{outer[-1]}"
    return _STANDARD.get(part[0])
