import csv
import gzip
import json
import re
from collections import Counter, defaultdict

from data.generator.catalogue import load_faults
from faultatlas_data import sample
from faultatlas_flows.workspace import Workspace
from faultatlas_reports.snapshot import Snapshot
from faultatlas_reports.weekly import Weekly


def labels() -> dict[int, str]:
    with sample.LABELS.open(encoding="utf-8") as file:
        return {int(row["number"]): row["label"] for row in csv.DictReader(file)}


def test_the_sample_is_what_the_generator_describes() -> None:
    assert Counter(labels().values()) == {fault.label: fault.reports + fault.last_week for fault in load_faults()}


def test_the_sample_names_no_real_person_or_machine() -> None:
    text = gzip.decompress(sample.ISSUES.read_bytes()).decode()
    names = {*re.findall(r'"login": "(.*?)"', text), *re.findall(r"/home/([^/]+)/", text)}
    assert {name.partition("-")[0] for name in names} == {"reporter", "maintainer"}
    assert not re.search(r"/root/|/tmp/|\{lib\}|\{script\}", text)
    assert all(json.loads(line)["html_url"].startswith("https://example.com/") for line in text.splitlines())


def test_the_demo_finds_what_was_planted(workspace: Workspace, cli) -> None:
    result = cli("demo")
    assert result.status == 0, result.err
    [page] = (workspace.home / "demo").glob("reports/*/index.html")
    assert str(page) in result.out
    for file in (page, page.with_name("summary.md")):
        text = file.read_text(encoding="utf-8")
        assert "Synthetic sample" in text
        assert "/home/" not in text

    weekly = Weekly(Snapshot(page.with_name("snapshot")))
    truth = labels()
    faults = defaultdict(set)
    for row in weekly.snapshot.rows("SELECT class_id, number FROM sightings JOIN issues USING (issue)"):
        faults[row["class_id"]].add(truth[row["number"]])
    assert [faults[finding.failure_class.class_id] for finding in weekly.new] == [{"lstm-empty-sequence"}]
    assert [faults[finding.failure_class.class_id] for finding in weekly.growing] == [{"onednn-upsample"}]
    assert weekly.repros[weekly.new[0].failure_class.class_id]
