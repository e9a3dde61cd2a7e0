"""Keeping secrets out of the store, and home folders out of what is published."""

import re

from ahocorasick_rs import AhoCorasick, Implementation

_TOKENS = {
    ("bce-auth-v",): r"bce-auth-v\d(?:/|%2F)([\w%/:;-]{20,2000}+)",
    ("ghp_", "ghp\\_", "gho_", "ghu_", "ghs_", "ghr_"): r"gh[pousr]\\?_([A-Za-z0-9_.-]{20,2000}+)",
    ("github_pat_",): r"github_pat_(\w{20,255}+)",
    ("glpat-",): r"glpat-([\w-]{16,255}+)",
    ("hf_",): r"hf_([A-Za-z0-9]{30,255}+)",
    ("sk-",): r"(?<![\w-])sk-((?=[\w-]{0,60}\d)[\w-]{20,255}+)",
    ("xox",): r"xox[abprs]-([\w-]{10,255}+)",
    ("AKIA", "ASIA"): r"A[KS]IA([A-Z0-9]{16})\b",
    ("LTAI",): r"LTAI([A-Za-z0-9]{12,30})\b",
    ("AIza",): r"AIza([\w-]{35})",
    ("pypi-Ag",): r"pypi-(Ag[\w-]{30,2000}+)",
    ("bce-v3/",): r"bce-v3/([\w/-]{20,255}+)",
    ("eyJ",): r"(?<![\w-])eyJ([\w-]{8,4000}+\.[\w-]{8,4000}+\.[\w-]{8,4000}+)",
    ("Bearer ", "bearer "): r"[Bb]earer ((?=\S{0,60}\d)[\w.~+/=-]{12,4000}+)",
    (
        "Authorization",
        "authorization",
    ): r"[Aa]uthorization['\"]?\s?[:=]\s?['\"]?(?:[Bb]asic|[Tt]oken|[Bb]earer) ([\w.~+/=-]{6,4000}+)",
    ("PRIVATE KEY-----",): r"PRIVATE KEY-----((?>(?:\s|\\n){0,8})(?>(?:[A-Za-z0-9+/=:,\s>\\]|-(?!----)){40,8000}))",
    ("://",): r"://(?:[^\s/:@]{0,100}+:([^\s/]{1,200})|((?=[^\s/:@]{0,60}\d)[\w-]{20,200}+))@",
    (
        "AK=",
        "AK =",
        "SK=",
        "SK =",
        "key=",
    ): r"""(?<!\w)\w++ ?= ?['"]((?=(?:[A-Za-z]*+\d++){3})[A-Za-z0-9]{20,255}+)['"]""",
    ("pwd=", "pwd ="): r"""pwd ?= ?['"]((?=[^\s'"]{0,60}\d)[^\s'"/\\]{6,200}+)['"]""",
    (
        "Signature=",
        "signature=",
        "sig=",
        "Credential=",
    ): r"(?:[Ss]ignature|(?<=[?&])sig|Credential)=([\w%/+=-]{16,2000}+)",
}
_WORDS = (
    "token",
    "secret",
    "password",
    "passwd",
    "api_key",
    "api-key",
    "apikey",
    "access_key",
    "private_key",
    "credential",
)
_NAMES = (
    *(form for word in _WORDS for form in (word, word.upper(), word.title())),
    "apiKey",
    "API Key",
    "API key",
    "Access Key",
    "accessKey",
    "AccessKey",
    "_PWD",
    "_PASS",
    "_KEY",
    "_SK",
    "_AK",
    "密码",
)
_QUOTE = r"""(?:\\?['"`]|&quot;|&#39;)"""
_ASSIGNED = re.compile(
    rf"(?P<suffix>_[A-Z_]{{1,30}}+|[_ ]?(?i:key|id|access_key)\b)?{_QUOTE}?[\]*]{{0,2}}(?:: ?str(?= ?=))?"
    r"(?P<sign>[ \t]{0,3}+(?:[:=：]|(?<=['\"]),|(?<= )(?=\S{0,200}\d))\*{0,2}[ \t]{0,3}+)(?:\x1b?\[[\d;]{1,12}m)?"
    rf"""(?:b?{_QUOTE}(?P<quoted>(?>(?:[^'"`\n\\&]|&(?!quot;|#39;)){{4,2000}}))"""
    r"""|(?P<bare>(?>(?:[^\s'"`,;&()\[\]{}<>\x1b]|&(?!\w+=)){4,2000}))(?![(\[]))"""
)
_NAME_IN_CODE = re.compile(r"[A-Za-z_][A-Za-z_.]*:?")
_OPTION = re.compile(r"""['"]--[\w-]*$""")
_RANDOM = re.compile(r"(?=\D*\d.)[^\s_./]+")
_WORDS_IN_CODE = re.compile(r"[A-Za-z]++\d{0,3}[a-z]?(?:[_.]++[A-Za-z]*+\d{0,3}+[a-z]?){1,12}:?")
_NO_SECRET = re.compile(r"[<\[{].*[>\]}]|\$[A-Z_]+|\*+|-?[\d.]{1,5}|None|null|[Tt]rue|[Ff]alse|bytes|string|Optional")
_VAGUE_NAMES = ("token", "_key", "_pass", "_sk", "_ak", "credential")
_RULES: dict[str, re.Pattern[str] | None] = dict.fromkeys(_NAMES) | {
    anchor: re.compile(pattern) for anchors, pattern in _TOKENS.items() for anchor in anchors
}
_ANCHORS = AhoCorasick(list(_RULES), implementation=Implementation.DFA)
_PATTERNS = list(_RULES.values())

_HOME = re.compile(
    r"""(?:(?:(?:\b[A-Za-z]:|/mnt/[a-z]|/cygdrive/[a-z])[\\/]{1,2}|\\{1,2})(?i:users)[\\/]{1,2}(?:[^\\/\n"':<>]{1,40}(?=[\\/])|[^\\/\s"':<>]{1,40})"""
    r"""|(?:/usr/local/google|/export)?/(?:home\d?(?:/(?:disk\d+|users))?|Users)/[^\\/\s"':<>]{1,64})"""
)


def redact(text: str) -> str:
    """The text with each secret overwritten by asterisks. Its length is kept, so spans hold in both versions."""
    pieces: list[str] = []
    done = 0
    for index, start, end in _ANCHORS.find_matches_as_indexes(text, overlapping=True):
        if start < done:
            continue
        pattern = _PATTERNS[index]
        found = pattern.match(text, start) if pattern else _assigned(text, start, end)
        if found:
            secret = found.lastindex or 0
            pieces += (text[done : found.start(secret)], re.sub(r"\S", "*", found[secret]))
            done = found.end(secret)
    return "".join([*pieces, text[done:]])


def _assigned(text: str, start: int, end: int) -> re.Match[str] | None:
    """The value given to a secret's name, unless it is code: in this field a token is more often a piece of text."""
    found = _ASSIGNED.match(text, end)
    if not found:
        return None
    name, sign, value = text[start:end], found["sign"], found["quoted"] or found["bare"]
    if not sign.strip() and text[start - 2 : start] != "--":
        return None
    if _NO_SECRET.fullmatch(value):
        return None
    if name.lower() == "token" and _WORDS_IN_CODE.fullmatch(found["bare"] or ""):
        return None
    is_vague = name.lower() in _VAGUE_NAMES
    if "," in sign:
        # The next item is the value in a command's arguments or in a pair, but not in a list of names.
        is_option = _OPTION.search(text, max(0, start - 30), start) and not value.startswith("-")
        is_random = _RANDOM.fullmatch(value) and len(value) >= (16 if is_vague else 8)
        return found if found["quoted"] and (is_random or (is_option and not is_vague)) else None
    in_environment = name.isupper() and (" =" not in sign or "]" in found[0])
    is_literal = found["quoted"] or "=" not in sign or not _NAME_IN_CODE.fullmatch(value) or text[start - 1] in ";&?"
    looks_random = is_literal and len(value) >= 16 and " " not in value
    return found if in_environment or looks_random or (is_literal and not is_vague) else None


def hide_homes(text: str) -> str:
    """The text with each home folder, which names its owner, written as `~`."""
    return _HOME.sub("~", text)
