"""Choosing, from the runs, the wordings that belong to each mistake."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from data.wordings.running import Outcome
from data.wordings.scripts import CATALOGUE
from faultatlas_classifier.signatures import Signature, signature_of
from faultatlas_miner.parse.failures import parse_failures
from faultatlas_miner.parse.origins import is_noise, package_path
from faultatlas_miner.profiles import Profile, any_of
from faultatlas_miner.records import Failure

_FIELDS = (
    "form",
    "exception",
    "error_code",
    "operator",
    "inferred_operator",
    "message",
    "hint",
    "check",
    "source_file",
)
_BUILD_FOLDER = re.compile(r".*(?=/paddle/(?:fluid|phi|pir|common|utils)/)")


class Sample(NamedTuple):
    outcome: Outcome
    failure: Failure
    signature: Signature


def samples(outcomes: Iterable[Outcome], profile: Profile) -> list[Sample]:
    """The runs that ended in the framework's own words about the mistake."""
    incidental = any_of(tomllib.loads(CATALOGUE.read_text(encoding="utf-8"))["incidental"])
    found = [(outcome, failure) for outcome in outcomes for failure in parse_failures(outcome.output, profile)[-1:]]
    every = (Sample(outcome, failure, signature_of(failure, profile)) for outcome, failure in found)
    return [s for s in every if s.signature.basis == "message" and not incidental.search(s.failure.message or "")]


def rows(found: list[Sample], profile: Profile) -> Iterator[dict[str, object]]:
    """One row per distinct signature. A wording that several mistakes share goes to the one that gave it most."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    distinct: dict[tuple[str, Signature], list[Sample]] = defaultdict(list)
    for sample in found:
        counts[sample.signature.key][sample.outcome.trial.mistake] += 1
        distinct[sample.outcome.trial.mistake, sample.signature._replace(title="")].append(sample)
    for (mistake, signature), same in distinct.items():
        if mistake != counts[signature.key].most_common(1)[0][0]:
            continue
        failure = same[0].failure
        values = {name: getattr(failure, name) for name in _FIELDS}
        values["source_path"] = _BUILD_FOLDER.sub("", failure.source_path or "") or None
        frames = [frame for frame in failure.frames if frame.language == "python" and not is_noise(frame, profile)]
        yield {
            "mistake": mistake,
            "releases": sorted({sample.outcome.release for sample in same}),
            "failure": values,
            "frames": [f._replace(file=f"/{package_path(f.file or '') or 'script.py'}", code=None) for f in frames],
        }
