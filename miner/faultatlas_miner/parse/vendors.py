"""The errors of CUDA and its libraries. Each release words them differently; the number is their identity."""

import re

from faultatlas_miner.profiles import Profile

_VENDOR = re.compile(
    r"(cuda|cudnn|cublas|nccl|cusolver|curand|cufft|cusparse)(?: ?(?:runtime |driver )?error| status\b|\w+error\b|: )"
    r"(?: ?\((\d{1,5})\))?"
)


def vendor_error(message: str, profile: Profile) -> tuple[str | None, int | None]:
    """The library that a message blames, in capitals, and its error number."""
    text = message[:600].lower().replace("_", " ")
    named = _VENDOR.search(text) if "cu" in text or "nccl" in text else None
    if named and named[2]:
        return named[1].upper(), int(named[2])
    if named:
        codes = profile.vendor_codes.get(named[1], {})
        return named[1].upper(), next((code for words, code in codes.items() if words in text), None)
    # Old releases print CUDA's own words, with nothing before them.
    for words, code in profile.vendor_codes["cuda"].items():
        if words in text and words.count(" ") >= 2 and words != "out of memory":
            return "CUDA", code
    return None, None
