"""The text of the bot's one comment. Only `quote` lets anything of a reporter's into it."""

import re
from collections.abc import Sequence
from typing import Literal

from faultatlas_miner.ingest import BOT_MARKER
from faultatlas_miner.parse.redaction import hide_homes, redact
from faultatlas_miner.records import Failure, Issue
from faultatlas_miner.text import printable

Language = Literal["en", "zh"]

_WORDS: dict[str, dict[Language, str]] = {
    "match": {
        "en": "This error looks like one that has been seen before:",
        "zh": "这个报错与之前出现过的一个报错相似：",
    },
    "earlier": {"en": "Earlier reports: {}", "zh": "之前的 issue：{}"},
    "fixed": {
        "en": "The scripts that reproduced it no longer fail on release {}, so upgrading may help.",
        "zh": "曾能复现该问题的脚本在 {} 版本上已不再报错，可以尝试升级。",
    },
    "screenshot": {
        "en": "If the screenshot shows an error, please edit the issue and paste the whole error as text, with the "
        "version that you use. Text can be searched and compared with earlier reports.",
        "zh": "如果截图中是报错信息，请编辑此 issue，以文本形式贴出完整的报错，并注明所用版本，"
        "以便搜索并与之前的 issue 比对。",
    },
    "withdrawn": {
        "en": "The earlier note here no longer applies to this issue as it now reads.",
        "zh": "根据此 issue 目前的内容，之前的提示已不再适用。",
    },
    "footer": {
        "en": "<sub>Automatic note from faultatlas. It may be wrong.</sub>",
        "zh": "<sub>由 faultatlas 自动生成，仅供参考。</sub>",
    },
}

_LONGEST_QUOTE = 240
_LONGEST_READ = 2000
_PRIVATE = (
    (re.compile(r"\b[a-z][a-z0-9+]{1,15}://\S+", re.I), "(address)"),
    (re.compile(r"[\w.+-]+@[\w.-]+", re.ASCII), "(address)"),
    (re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b", re.ASCII), "(host)"),
    (re.compile(r"\b[\w.-]+\.(?:com|net|org|edu|gov|cn|local|internal|intra|lan|corp|svc)\b[\w.:-]*", re.A), "(host)"),
    (re.compile(r"\b[A-Za-z][A-Za-z.]*[\d-][\w.-]*:\d{4,5}\b|(?<=host=')[^']+", re.ASCII), "(host)"),
)
_NAME = r"""[^\s\\/'"`,;()]"""
_FOLDER = rf"[\\/]+{_NAME}+(?: {_NAME}+){{0,3}}(?=[\\/])"
# Any folder or data file can be named after a person or a project, so of a path little is kept. One is in quotes, or
# starts at a root, or with Chinese, or has three parts. Its folders may have spaces in their names.
_PATH = re.compile(
    r"""(?<=(?<!\w)['"])[^'"\\/]{0,60}[\\/][^'"]{1,300}(?=['"](?!\w))"""
    rf"|(?:(?<![\w)\]])(?:~|\.{{1,2}}|[A-Za-z]:)?|[\w.-]*[\u4e00-\u9fff][\w.\u4e00-\u9fff-]*|[\w.-]+(?={_FOLDER}))"
    rf"(?:{_FOLDER})*[\\/]+{_NAME}+",
    re.ASCII,
)
_LIBRARY_OR_MODEL = re.compile(r"\.(?:py|pyd|cc|cu|cpp|h|so|dll|dylib|pd[a-z]+|onnx|pb|pth?)(?:\.\d+)*\W?$")
_NOT_PROSE = re.compile(
    r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|^#{1,6} [^\n]*|!\[[^\]\n]{0,200}\]|\\\S*|/\w+/\S*", re.S | re.M
)


def language_of(issue: Issue, failures: Sequence[Failure]) -> Language:
    """That of the reporter's own words: a form's headings are in both languages, and logs are in the system's."""
    body = issue.body
    for failure in sorted((f for f in failures if f.part == "body"), key=lambda failure: -failure.start):
        body = body[: failure.start] + body[failure.end :]
    prose = f"{issue.title}\n{_NOT_PROSE.sub(' ', body[:70_000])}"
    is_japanese = re.search("[\u3040-\u30ff]", prose)
    return "zh" if len(re.findall("[\u4e00-\u9fff]", prose)) >= 2 and not is_japanese else "en"


def about_match(language: Language, failure: Failure, earlier: Sequence[str], fixed_in: str | None) -> str:
    code = failure.error_code and f"({failure.error_code})"
    message = " ".join(filter(None, [code, failure.cause or failure.message or failure.hint]))
    line = quote(
        ": ".join(filter(None, [failure.exception, message])) or (failure.frames and failure.frames[0].function) or ""
    )
    return _signed(
        language,
        _WORDS["match"][language],
        line and f"```text\n{line}\n```",
        _WORDS["earlier"][language].format(", ".join(earlier)) if earlier else "",
        _WORDS["fixed"][language].format(quote(fixed_in)) if fixed_in else "",
    )


def note(language: Language, name: Literal["screenshot", "withdrawn"]) -> str:
    return _signed(language, _WORDS[name][language])


def quote(text: str) -> str:
    """One line that stays text inside a code fence, and names no secret, person, folder or machine."""
    # Cutting first could leave half of a secret, so the cut that counts comes last.
    line = " ".join(printable(hide_homes(redact(text))).split())[:_LONGEST_READ]
    for pattern, stand_in in _PRIVATE:
        line = pattern.sub(stand_in, line)
    line = _PATH.sub(_file_name, line)
    # A fence hides a mention from GitHub, but not from other bots, which read the raw text.
    line = re.sub(r"#(?=\d)", "＃", line.replace("`", "'").replace("@", "＠").replace("<!--", "<!‑‑"))
    return line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE]}…"


def _file_name(path: re.Match[str]) -> str:
    name = re.split(r"[\\/]", path[0])[-1]
    return f"…/{name}" if _LIBRARY_OR_MODEL.search(name) else "…"


def _signed(language: Language, *paragraphs: str) -> str:
    return "\n\n".join(filter(None, [BOT_MARKER, *paragraphs, _WORDS["footer"][language]]))
