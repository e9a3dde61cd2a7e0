"""A small tracker about the toy framework, driven through the command line."""

import json

WORDS = {
    "always": "(InvalidArgument) The rank of the filter must be four for this convolution. (at {}conv_kernel.cc:12)",
    "mended": "(InvalidArgument) An empty batch cannot be sorted along its first axis. (at {}argsort_kernel.cc:12)",
    "relapsed": "(InvalidArgument) Padding must not be wider than the picture itself. (at {}pad_kernel.cc:12)",
    "stricter": "(InvalidType) Integers and floats may no longer be mixed in one sum. (at {}type_promotion.h:12)",
    "dropped": "(Unimplemented) Scale attributes that are arrays have no conversion. (at {}onednn_instruction.cc:12)",
    "reworded": "(OutOfRange) Index exceeds what the table holds. (at {}gather.h:12)",
    "reworded anew": "(OutOfRange) Position should lie within the vocabulary bounds given. (at {}lookup_kernel.cc:12)",
}


class Tracker:
    def __init__(self, cli, folder):
        self.cli, self._file, self._issues = cli, folder / "issues.jsonl", {}

    def report(self, number, fault, script=None, *, version="3.0.0", title="It fails", repo="toy/paddle"):
        """File an issue with that fault's traceback, or with other text. Its script is the plain call by default."""
        function = fault.split()[0]
        script = f"import paddle\npaddle.{function}()" if script is None else script
        text = fault
        if fault in WORDS:
            text = (
                "```\nTraceback (most recent call last):\n"
                f'  File "train.py", line 9, in <module>\n    paddle.{function}()\n'
                f'  File "/v/lib/python3.11/site-packages/paddle/__init__.py", line 5, in {function}\n'
                f"ValueError: {WORDS[fault].format('/paddle/paddle/phi/kernels/')}\n```"
            )
        self._issues[number] = {
            "number": number,
            "title": title,
            "html_url": f"https://github.com/{repo}/issues/{number}",
            "created_at": f"2024-01-{number:02}T00:00:00Z",
            "body": f"paddlepaddle=={version}\n\n" + (f"```python\n{script}\n```\n\n" if script else "") + text,
        }
        return self._issues[number]

    def _import(self):
        self._file.write_text("".join(json.dumps(issue) + "\n" for issue in self._issues.values()))
        assert self.cli("import", self._file).status == 0

    def classify(self):
        self._import()
        assert self.cli("classify").status == 0

    def confirm(self, *releases, options=()):
        self._import()
        result = self.cli("confirm", *(f"--release={release}" for release in releases), *options)
        assert result.status == 0, result.err
        return result

    def export(self, table):
        return self.cli("export", table, "--format", "jsonl").rows

    def runs(self, number):
        return [run for run in self.export("runs") if run["number"] == number]

    def verdicts(self, number):
        return [verdict for _, verdict in sorted({run["release"]: run["verdict"] for run in self.runs(number)}.items())]

    def class_of(self, number):
        return next(issue["class_id"] for issue in self.export("issues") if issue["number"] == number)

    def status(self, number):
        class_id = self.class_of(number)
        return next(row["status"] for row in self.export("classes") if row["class_id"] == class_id)
