"""Small trackers for tests."""

import json

from faultatlas_miner.parse.failures import parse_failures

REPO = "example/paddle"
SITE = "/env/lib/python3.11/site-packages"


def traceback(error, *frames):
    """Frames are `path:function`, outermost first. A path that starts with `paddle/` is the framework's."""
    lines = ["Traceback (most recent call last):"]
    for line, frame in enumerate(("train.py:<module>", *frames), 10):
        path, _, function = frame.partition(":")
        lines += [
            f'  File "{SITE + "/" + path if path.startswith("paddle/") else path}", line {line}, in {function}',
            "    go()",
        ]
    return "\n".join([*lines, error, ""])


def enforce(message, check="a == b", source="phi/infermeta/unary.cc", api="fold", code="InvalidArgument"):
    hint = f"[Hint: Expected {check}, but received 1 != 2.] (at /paddle/paddle/{source}:12)"
    error = f"ValueError: ({code}) {message}\n  {hint}"
    return traceback(error, f"paddle/tensor/manipulation.py:{api}")


def crash(*symbols, signal="Segmentation fault"):
    stack = "\n".join(f"{index}   {symbol}()" for index, symbol in enumerate(symbols)) or "No stack trace in paddle."
    error = f"FatalError: `{signal}` is detected by the operating system."
    return f"C++ Traceback (most recent call last):\n{stack}\n\nError Message Summary:\n{error}\n"


def windows(size):
    return enforce(
        f"The count of sliding windows must equal the column length, but received {size}.", "windows == columns"
    )


def quota(name):
    return enforce(
        f"Device quota '{name}' is exhausted until the scheduler releases a slot.",
        "used < quota",
        "phi/core/q.cc",
        "claim",
    )


def failure(text, profile):
    [found] = parse_failures(text, profile)
    return found


def row(number, body, **fields):
    return {
        "number": number,
        "title": f"Issue {number}",
        "body": body,
        "user": {"login": f"reporter-{number}"},
        "created_at": f"2024-01-{number % 28 + 1:02}T08:00:00Z",
        "html_url": f"https://github.com/{REPO}/issues/{number}",
    } | fields


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


class Tracker:
    """Drives the command line."""

    def __init__(self, cli, folder):
        self.cli, self.folder = cli, folder

    def run(self, *arguments):
        result = self.cli(*arguments)
        assert result.status == 0, result.err
        return result

    def add(self, bodies, *options):
        """`bodies` maps a number to a body, or to a whole row."""
        rows = [body if isinstance(body, dict) else row(number, body) for number, body in bodies.items()]
        self.run("import", write(self.folder / "added.jsonl", rows), *options)
        self.run("classify")
        return self.ids()

    def ids(self):
        return {issue["number"]: issue["class_id"] for issue in self.cli("export", "issues").rows}

    def groups(self):
        ids = self.ids()
        return sorted(sorted(n for n in ids if ids[n] == class_id) for class_id in set(ids.values()) - {None})

    def show(self, class_id):
        return self.cli("show", class_id, "--json").rows[0]

    def triage(self, body, number=900):
        return self.cli("triage", "--json", write(self.folder / "new.jsonl", [row(number, body)])).rows[0]
