"""Golden files: the expected parse, a rule, and then the issue's text. The folder names the profile."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from faultatlas_miner.parse.issue import parse_issue
from faultatlas_miner.profiles import Profiles
from faultatlas_miner.records import Issue

FILES = sorted((Path(__file__).parent / "golden").glob("*/*.txt"))
RULE = "=" * 20 + " text " + "=" * 20 + "\n"


def name(path):
    return f"{path.parent.name}/{path.stem}"


def text_of(path):
    return path.read_text(encoding="utf-8").partition(RULE)[2]


def profile_of(path):
    return Profiles().get(path.parent.name)


def render(text, profile):
    parsed = parse_issue(Issue(text), profile)
    lines = [f"{field}: {value}" for field, value in asdict(parsed.environment).items() if value]
    lines += [f"script ({script.form}): {script.code!r}" for script in parsed.scripts]
    for failure in parsed.failures:
        first, last = (text.count("\n", 0, offset) + 1 for offset in (failure.start, failure.end - 1))
        lines.append(f"failure, lines {first}-{last}")
        hidden = ("frames", "part", "start", "end", "source_path")
        lines += [f"  {field}: {value}" for field, value in asdict(failure).items() if value and field not in hidden]
        for (_, role), frames in groupby(failure.frames, lambda frame: (frame.stack, frame.role)):
            lines.append(f"  {role}:")
            lines += [f"    {f.origin} {f.function} {f.file}:{f.line} {f.code or ''}".rstrip() for f in frames]
    return "\n".join(lines or ["nothing"]) + "\n"
