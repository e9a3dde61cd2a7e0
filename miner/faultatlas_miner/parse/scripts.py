"""Finding the code in an issue that could be a repro."""

import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import islice

from faultatlas_miner.parse.tokens import line_before
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Script, ScriptForm

MAX_SCRIPTS = 10
LONGEST_SCRIPT = 50_000

_OTHER_LANGUAGES = {
    "c",
    "cpp",
    "c++",
    "cc",
    "java",
    "js",
    "json",
    "yaml",
    "yml",
    "cmake",
    "diff",
    "go",
    "kotlin",
    "swift",
}
# Three literal characters let `re` skip ahead, which "`{3,}" does not.
_FENCE = re.compile("````*+")
_IMPORT = re.compile(
    r"\n[ \t]{0,16}+(?:import [\w.]+(?: as \w+)?(?>(?:, ?[\w.]+(?: as \w+)?)*)[ \t]*+[\n;#]|from [\w.]+ import [\w(*])"
)
_PROMPT = re.compile(r"\n[ \t]{0,16}+(?:>>>|In \[\d+\]:) ")
_SESSION_LINE = re.compile(r"\n[ \t]{0,16}+(?:>>>|\.\.\.:?|In \[\d+\]:)(?: ([^\n]*)|(?=\n))")
_OUTPUT = re.compile(r"\n(?:-{20}|-+> \d|[\w.]{1,80}+(?<=Error): |[IWEF]\d{4} |\d{4}-\d\d-\d\d[ T])")
_TRACEBACK = re.compile(r'\n[^#\n]{0,120}?(?:raceback \(most|File "[^\n]{1,400}", line \d)')
_STATEMENT = re.compile(
    r"[ \t]|$|#(?!#)|[@)\]}]|(?:import|from|def|class|for|while|if|elif|else|with|try|except|finally|assert"
    r"|del|return)\b.*[^.?]$"
    r"|[A-Za-z_(\[][\w.,\[\]()'\": ]{0,120}?[-+*/]?=|[A-Za-z_][\w.]*[(\[]",
    re.A,
)


def find_scripts(text: str, profile: Profile, comment: int | None = None) -> list[Script]:
    """Fenced blocks, interactive sessions, and code that was pasted bare or indented."""
    if "import " not in text and "```" not in text and ">>> " not in text:
        return []
    text = text.replace("\r", "").replace("\xa0", " ")
    scripts: list[Script] = []
    for position, block in enumerate(_FENCE.split(text)):
        fenced = position % 2 == 1
        if fenced:
            tag, _, rest = block.partition("\n")
            if tag.strip().lower() in _OTHER_LANGUAGES:
                continue
            block = block if " " in tag.strip() else rest
        block = f"\n{block}\n"
        if (">>> " in block or "In [" in block) and _PROMPT.search(block):
            scripts += _kept("\n".join(_SESSION_LINE.findall(block)), "session", profile, comment)
        elif fenced:
            scripts += _kept(_before_output(block), "fenced", profile, comment)
        else:
            for code in islice(_bare_code(block), MAX_SCRIPTS):
                scripts += _kept(code, "indented" if code.startswith((" ", "\t")) else "plain", profile, comment)
        if len(scripts) >= MAX_SCRIPTS:
            break
    return scripts[:MAX_SCRIPTS]


def _kept(code: str, form: ScriptForm, profile: Profile, comment: int | None) -> list[Script]:
    if len(code) > LONGEST_SCRIPT:
        return []
    lines = f"\n{code}\n"
    calls_framework = any(f"{name}." in code for name in profile.aliases) and _uses(profile).search(lines)
    if not calls_framework and not ("import " in code and _IMPORT.search(lines)):
        return []
    code = code.strip("\n")
    code = textwrap.dedent(code) if code.startswith((" ", "\t")) else code
    return [Script(f"{code.rstrip()}\n", form, comment)]


@cache
def _uses(profile: Profile) -> re.Pattern[str]:
    """A statement that calls the framework, by its name or its usual short name."""
    names = "|".join(map(re.escape, profile.aliases)) or "(?!)"
    return re.compile(rf"\n[ \t]{{0,16}}+(?:[\w, .]{{1,80}}+= ?)?(?:with |print\()?(?:{names})\.[\w.]{{1,80}}+\(")


def _before_output(block: str) -> str:
    """People often paste what a script printed right under it."""
    if ("raceback (most" in block or '", line ' in block) and (traceback := _TRACEBACK.search(block)):
        block = block[: traceback.start()]
    output = _OUTPUT.search(block)
    code = block[: output.start()] if output else block
    # Indented code right above an error is the end of a traceback that lost its top.
    return "" if code.startswith("\n  ") and "import " not in code else code


def _bare_code(block: str) -> Iterator[str]:
    """Runs of lines that start at an import and go on looking like statements."""
    offset = 0
    while "import " in block and (found := _IMPORT.search(block, offset)):
        if 'File "' in line_before(block, found.start(), 400):
            offset = found.end() - 1
            continue
        lines = block[found.start() + 1 : found.start() + LONGEST_SCRIPT].split("\n")
        count = next((i for i, line in enumerate(lines) if not _STATEMENT.match(line)), len(lines))
        code = _before_output("\n" + "\n".join(lines[:count]))[1:]
        offset = max(found.end() - 1, found.start() + len(code))
        yield code
