"""What happens to a log on its way into an issue."""

import html
import re


def _each_line(text, change):
    return "\n".join(change(number, line) for number, line in enumerate(text.split("\n")))


def _prefix(make):
    return lambda text, random: _each_line(text, lambda number, line: make(number) + line)


def markdown(text, random):
    text = re.sub(r"\\__init__\.py", "_init_.py", text)
    text = re.sub(r"(?<= in )__(\w+?)__", random.choice([r"**\1**", r"\1"]), text)
    text = re.sub(r"<(?:module|std::string|float)>|(?<!`)`(?!`)|^-{10,}$", "", text, flags=re.M)
    return _each_line(text, lambda _, line: " ".join(line.split()))


def coloured(text, random):
    escape = random.choice(["\x1b", "", "\ufffd"])
    text = re.sub(r'(?<=File )"[^"]+"|(?<=line )\d+|^\w+Error', rf"{escape}[1;35m\g<0>{escape}[0m", text, flags=re.M)
    return _each_line(text, lambda _, line: f"{escape}[31m{line}{escape}[0m")


def wrapped(text, random):
    if "[0m" in text:
        # A terminal shows colours, so their codes never count towards its width.
        return text
    width = random.choice([80, 100, 120])
    return _each_line(text, lambda _, line: "\n".join(line[at : at + width] for at in range(0, len(line), width)))


def two_ranks(text, random):
    lines = [[f"[1,{rank}]<stderr>:{line}" for line in text.split("\n")] for rank in (0, 5)]
    return "\n".join(random.choice([rank for rank in lines if rank]).pop(0) for _ in range(2 * len(lines[0])))


# One of each group may apply, in this order.
GROUPS = {
    "printing": {
        "coloured": coloured,
        "twice": lambda text, random: f"{text}\n{text}",
        "glued": lambda text, random: f" 12%|█▏   | 6/50 [00:02<00:14]{text}",
    },
    "prefix": {
        "timestamp": _prefix(lambda n: f"[2024/03/09 10:{n // 60:02}:{n % 60:02}] "),
        "actions": _prefix(lambda n: f"2024-03-09T10:00:{n % 60:02}.1234567Z "),
        "mpi": _prefix(lambda n: "Sat Mar  9 10:00:00 2024[1,2]<stderr>:"),
        "ctest": _prefix(lambda n: "287: "),
        "teamcity": _prefix(lambda n: "[10:00:00]W:\t [Step 1/1] "),
        "compose": _prefix(lambda n: "trainer-1  | "),
        "two ranks": two_ranks,
    },
    "lines": {
        "flattened": lambda text, random: "运行之后 " + " ".join(text.split()) + " 请问怎么办",
        "double spaced": lambda text, random: text.replace("\n", "\n\n"),
        "markdown": markdown,
        "wrapped": wrapped,
    },
    "pasting": {
        "quoted": _prefix(lambda n: "> "),
        "boxed": _prefix(lambda n: "│ "),
        "e-mail": lambda text, random: html.escape(text).replace("  ", "&nbsp; "),
        "fenced": lambda text, random: f"报错如下：\n```\n{text}\n```\n谢谢",
        "ticked": lambda text, random: f"I get `{text}`\n\nThanks",
    },
    "saving": {"crlf": lambda text, random: text.replace("\n", "\r\n")},
}


def damaged(text, random):
    """The text after a random choice of damage, and the names of that choice."""
    names = []
    for group in GROUPS.values():
        if random.random() < 0.5:
            names.append(random.choice(list(group)))
            text = group[names[-1]](text, random)
    return text, names
