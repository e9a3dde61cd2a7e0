"""Make the fixture of the current store format, once, before that format is released.

    python -m tests.stores.make

It is a workspace with rows in every table: some of the demo's issues synced from the loopback GitHub, people's
decisions, runs on two real releases of Paddle, a job, an announcement and the bot's log.
"""

import json
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from faultatlas_data import sample
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.sources.files import IssueFiles
from faultatlas_miner.store.database import migrations
from tests.flows.scheduling.prefect_api import prefect_server
from tests.github.fixtures import FAULTATLAS
from tests.github.server import TOKEN, GitHub
from tests.stores.contents import FOLDER, contents

SETTINGS = 'sources = ["example/paddle"]\n[confirm]\nreleases = ["3.2.2", "3.3.0"]\n[bot]\nwrite_interval = 0\n'


def fill(github, faultatlas, folder):
    for issue in list(IssueFiles([sample.ISSUES]))[-14:]:
        github.tracker.open(issue.body, issue.title, issue.author)
    github.tracker.comment(2, "我也遇到了。Duplicate of #1")
    github.tracker.label(2, "question")
    github.tracker.close(2, duplicate_of=1)
    faultatlas("run")
    faultatlas("bot", "poll", "--apply", "--comment")
    classes = [json.loads(line) for line in faultatlas("classes", "--json", "--status", "confirmed").splitlines()]
    largest, second, third, *_ = (row["class_id"] for row in classes)
    faultatlas("rename", largest, "A person's 名字")
    faultatlas("merge", second, third)
    faultatlas("mark", second, "intended")
    (folder / "mine.py").write_text("import paddle\npaddle.ones([2]).reshape([3])\n")
    faultatlas("repro", "add", folder / "mine.py")
    faultatlas("run")


def main():
    target = FOLDER / f"format{max(migrations())}.tar.xz"
    if target.exists():
        raise SystemExit(f"{target.name} exists, and stands for what users have stored")
    with TemporaryDirectory() as name, GitHub("example/paddle") as github, prefect_server(Path(name)) as api:
        workspace = Workspace(Path(name, "home"))
        workspace.home.mkdir()
        workspace.settings_file.write_text(SETTINGS)
        own = {key: value for key, value in api.environment(Path(name)).items() if not key.startswith("GITHUB_")}
        settings = own | {"FAULTATLAS_HOME": str(workspace.home), "GITHUB_API_URL": github.url, "GITHUB_TOKEN": TOKEN}

        def faultatlas(*arguments):
            return subprocess.check_output([FAULTATLAS, *arguments], env=settings, text=True)

        fill(github, faultatlas, Path(name))
        (workspace.home / "contents.json").write_text(json.dumps(contents(workspace)))
        with tarfile.open(target, "w:xz") as archive:
            for file in ("faultatlas.duckdb", "bot.sqlite", "faultatlas.toml", "contents.json"):
                archive.add(workspace.home / file, file)
    print(target)


if __name__ == "__main__":
    main()
