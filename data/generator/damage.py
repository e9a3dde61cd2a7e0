"""What happens to an error on its way into an issue."""

import re
from collections.abc import Callable
from random import Random


def fenced(text: str) -> str:
    return f"```\n{text}\n```"


def unfenced(text: str) -> str:
    """Copied from rendered Markdown, which eats underscores, tags and indentation."""
    text = re.sub(r"__(\w+)__", r"**\1**", text).replace("<module>", "")
    return "\n".join(line.strip() for line in text.splitlines())


def flattened(text: str) -> str:
    return " ".join(text.split())


def quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.splitlines())


def double_spaced(text: str) -> str:
    return text.replace("\n", "\n\n")


def prefixed(text: str) -> str:
    return fenced("\n".join(f"[1,0]<stderr>:{line}" for line in text.splitlines()))


def glued(text: str) -> str:
    return fenced(f"Epoch 1/20:  12%|█▏        | 31/250 [00:09<01:04,  3.40it/s]{text}")


def tail_only(text: str) -> str:
    return fenced("\n".join(text.splitlines()[-7:]))


WEIGHTS: dict[Callable[[str], str], int] = {
    fenced: 60,
    unfenced: 12,
    tail_only: 9,
    flattened: 5,
    quoted: 5,
    glued: 4,
    double_spaced: 3,
    prefixed: 2,
}


def paste(text: str, random: Random) -> str:
    # Most reporters leave out the warnings and logs that come before the error.
    start = re.search("^(Traceback|Exception in thread|-{20})", text, re.MULTILINE)
    if start and random.random() < 0.8:
        text = text[start.start() :]
    [damage] = random.choices(list(WEIGHTS), list(WEIGHTS.values()))
    return damage(text)
