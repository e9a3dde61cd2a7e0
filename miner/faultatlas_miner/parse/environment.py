"""What an issue says about the reporter's machine."""

import re
from collections.abc import Iterable, Mapping

from faultatlas_miner.parse.survey import Survey
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Environment

_LONGEST = 60_000
"""People describe their machine at the top or the bottom. The middle of a longer text is a log."""

# Everything here is matched against lower-case text, and starts with a literal so that `re` can skip ahead.
_SAYS = r"(?>(?:[ \t*`'\"|:：=(（-]|版本号?[是为]?|version|toolkit|[是为]|is\b|v(?=\d)){0,12})"
_EXAMPLE = re.compile(
    r"(?:如|\be\.?g\.?,?|for example,?|such as|uninstall(?:ing|ed)|existing installation|since"
    r"|(?:deprecated|removed|added) in|work(?:s|ed)(?: fine| well)? (?:on|in|with))"
    r"[ :：]*(?:[a-z]+ )?$"
)
_BOUND_OR_MEASURE = re.compile(
    r"[\d.]++(?: ?(?:or (?:higher|later|newer|above)|and (?:later|above)|[以之][上后前下]|及以|ms\b|倍|%)|[xs]\b)"
)
_PYTHON = (re.compile(rf"python{_SAYS}([23]\.\d\d?(?:\.\d\d?)?)(?![\d/\\])"), re.compile(r"python([23]\.\d\d?)[/\\]"))
_CUDA = (
    re.compile(rf"cuda(?:/cudnn)?{_SAYS}(\d\d?\.\d)(?!\d)"),
    re.compile(rf"cuda(?:/cudnn)?{_SAYS}([7-9]|1[0-3])(?![\d.]|\w)"),
    re.compile(r"runtime api version: (\d\d?\.\d)"),
)
_CUDNN = (
    re.compile(rf"cudnn(?:(?<!cuda/cudnn)|{_SAYS}\d[\d.]* ?[/,] ?){_SAYS}([5-9](?:\.\d\d?){{0,2}})(?!\d)"),
    re.compile(r"cudnn\(\)[^\n\d]{1,8}([5-9](?:\.\d\d?){1,2})"),
)
_SYSTEMS = tuple(
    (
        name,
        words,
        re.compile(
            rf"{words}(?<![a-z/\\@-]{words})(?:[ -]?(?:linux |server |os ?x? ?)?({version}))?(?![a-z/\\@]| not support)"
        ),
    )
    for name, words, version in (
        ("Ubuntu", "ubuntu", r"\d\d\.\d\d"),
        ("CentOS", "centos", r"\d(?:\.\d+)?"),
        ("Windows", "windows", r"7|8|1[01]|20\d\d"),
        ("Windows", "win", r"7|1[01]"),
        ("macOS", "macos", r"\d\d(?:\.\d+)?"),
        ("macOS", "mac os", r"\d\d(?:\.\d+)?"),
        ("Debian", "debian", r"\d\d?"),
        ("Android", "android", r"\d\d?"),
        ("Linux", "linux", "(?!)"),
    )
)
_GPU = re.compile(
    r"[ \t:：/,，(（*张\n]"
    r"((?:rtx|gtx|gt(?= ))[ -]?a?\d{3,4}(?: ?(?:ti|super))?|titan ?(?:xp?|v|rtx)|[avph]100|[ah]800|h200?"
    r"|a[134]0|p40?|k[248]0"
    r"|t4|l40?s?|[1-5]0[5-9]0 ?ti|[2-5]0[6-9]0(?= ?(?:显卡|gpu|\n)))(?![a-z\d.=]|_)"
)
_OF_A_SYSTEM = re.compile(
    r"\b(?:os|on|under|microsoft|platform|system|distribution)\b|系统|环境|平台|在 ?windows|windows ?[下上]"
)
_GPU_WORDS = ("gpu model", "geforce", "tesla", "rtx", "gtx", "显卡", "nvidia", "gpu")
_survey = Survey([*(words for _, words, _ in _SYSTEMS), *_GPU_WORDS, "cuda", "cudnn", "runtime api"])
_RELEASE = re.compile(r"(\d+\.\d+(?:\.\d+)?)(?:[-.]?(rc|a|b)(?:lpha|eta)?[-.]?(\d*)(?![a-z]))?(\.dev\d+)?", re.ASCII)


def read_environment(texts: Iterable[str], profile: Profile) -> Environment:
    """The first value that the texts state for each field."""
    text = "\n".join(texts)
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]}\n{text[-_LONGEST // 2 :]}"
    text = text.lower()
    words = _survey(text)
    return Environment(
        framework_version=_release(_first(profile.versions, text)),
        python_version=_first(_PYTHON, text),
        cuda_version=_first(_CUDA, text) if "cuda" in words or "runtime api" in words else None,
        cudnn_version=_first(_CUDNN, text) if "cudnn" in words else None,
        os=_system(text, words),
        gpu=_gpu(text, words),
    )


def _stated(pattern: re.Pattern[str], text: str, start: int = 0) -> re.Match[str] | None:
    """The first match that is not a template's example, another release than the reporter's, or a measurement."""
    found = pattern.search(text, start)
    while found and (
        _EXAMPLE.search(text, max(0, found.start() - 24), found.start())
        or _BOUND_OR_MEASURE.match(text, found.start(found.lastindex or 0))
    ):
        found = pattern.search(text, found.end())
    return found


def _first(patterns: Iterable[re.Pattern[str]], text: str) -> str | None:
    for pattern in patterns:
        if found := _stated(pattern, text):
            return found[1]
    return None


def _release(version: str | None) -> str | None:
    found = _RELEASE.match(version or "")
    return found and "".join(filter(None, found.groups()))


def _system(text: str, words: Mapping[str, int]) -> str | None:
    for name, word, pattern in _SYSTEMS:
        found = _stated(pattern, text, words[word]) if word in words else None
        # People also write of sliding windows.
        vague = word == "win" or (
            found and word == "windows" and not _OF_A_SYSTEM.search(text, max(0, found.start() - 40), found.end() + 4)
        )
        if found and (found[1] or not vague):
            return f"{name} {found[1]}" if found[1] else name
    return None


def _gpu(text: str, words: Mapping[str, int]) -> str | None:
    """Model names are short enough to be anything else, so only the text around a word for the card is searched."""
    for at in (words[word] for word in _GPU_WORDS if word in words):
        if found := _GPU.search(f"\n{text[max(0, at - 30) : at + 90]}\n"):
            return (
                re.sub(r"^(RTX|GTX|TITAN)[ -]?", r"\1 ", found[1].upper()).replace(" TI", "TI").replace("0TI", "0 Ti")
            )
    return None
