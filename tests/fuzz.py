"""Feed mutated golden files to the parser, the signatures and the file readers, and check what must always hold.

python -m tests.fuzz [--seconds 600] [--seed N]

The parser is mostly regular expressions, which coverage cannot guide a fuzzer through. So the mutations are made of its
own anchors, of real damage, and of pieces of other logs.
"""

import argparse
import csv
import io
import json
import random
import sys
import time
import traceback
from contextlib import suppress

from packaging.version import Version

from faultatlas_classifier.evidence import Evidence, evidence_of
from faultatlas_miner.parse.issue import parse_issue, redacted
from faultatlas_miner.parse.lexer import lexer_for
from faultatlas_miner.profiles import Profiles
from faultatlas_miner.records import Comment, Issue
from faultatlas_miner.sources.csv_rows import csv_rows
from faultatlas_miner.sources.json_rows import json_rows
from faultatlas_miner.sources.rows import RowError, to_issue
from faultatlas_miner.store.issues import Entry, to_tables
from tests import damage, goldens, hostile

TEXTS = [goldens.text_of(path) for path in goldens.FILES]
PROFILES = [Profiles().get(name) for name in Profiles().names()]
WORDS = [
    *hostile.PIECES,
    *sorted({a for p in PROFILES for a in lexer_for(p).anchors}),
    "9" * 30,
    "٣",
    "İ",
    "\x00",
    "&#xd800;",
]
ROW = {"number": 3, "title": "t", "body": "a\nb", "created_at": "2024-01-31T10:00:00Z", "labels": [{"name": "x"}]}


def mutate(text, rng):
    for _ in range(rng.randint(1, 6)):
        at = rng.randint(0, len(text))
        until = min(len(text), at + rng.choice([1, 3, 20, 200]))
        other = rng.choice(TEXTS)
        start = rng.randint(0, len(other))
        pieces = ["", rng.choice(WORDS), rng.choice(WORDS) * rng.randint(2, 300), other[start : start + 400]]
        piece = rng.choice([*pieces, text[at:until] * rng.randint(2, 40)])
        text = text[:at] + piece + text[rng.choice([at, until]) :]
    return text


def check_parser(text, profile):
    issue = redacted(Issue(text, text[:80], "a/b", 1, comments=(Comment(text[len(text) // 2 :]),)))
    assert len(issue.body) == len(text)
    parsed = parse_issue(issue, profile)
    for failure in parsed.failures:
        source = {"title": issue.title, "body": issue.body, "comment": issue.comments[0].body}[failure.part]
        assert 0 <= failure.start <= failure.end <= len(source)
        assert failure.frames or failure.message or failure.hint or failure.exception
    if parsed.environment.framework_version:
        Version(parsed.environment.framework_version)
    to_tables([(Entry(issue, profile.name, ""), parsed, "")])
    if parsed.failures:
        evidence = evidence_of(issue.key, list(parsed.failures), profile)
        assert Evidence.from_json(evidence.to_json()) == evidence


def check_readers(rng):
    sheet = io.StringIO()
    csv.writer(sheet).writerows([ROW.keys(), ROW.values(), ROW.values()])
    for reader, text in (
        (json_rows, json.dumps([ROW, ROW], indent=rng.choice([None, 1]))),
        (csv_rows, sheet.getvalue()),
    ):
        with suppress(RowError):
            for _, row in reader(io.StringIO(mutate(text, rng), newline=None)):
                if isinstance(row, dict):
                    to_issue(row, "path", None)


def run_case(seed):
    rng = random.Random(seed)
    text = mutate(rng.choice(TEXTS), rng)
    if rng.random() < 0.3:
        text = mutate(damage.damaged(text, rng)[0], rng)
    check_parser(text, rng.choice(PROFILES))
    check_readers(rng)
    return len(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0, help="the first case")
    arguments = parser.parse_args()
    findings, seed, deadline = set(), arguments.seed, time.monotonic() + arguments.seconds
    while time.monotonic() < deadline:
        start = time.process_time()
        try:
            size = run_case(seed)
            assert time.process_time() - start < 0.5 + size / 200_000, "slow"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (place.filename, place.lineno) not in findings:
                findings.add((place.filename, place.lineno))
                print(f"seed {seed}: {error!r:.200} at {place.filename}:{place.lineno}", flush=True)
        seed += 1
    print(f"{seed - arguments.seed:,} cases, {len(findings)} findings")
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
