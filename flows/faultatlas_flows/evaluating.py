"""Measuring the classifier on a workspace's own issues."""

from collections import defaultdict
from pathlib import Path

from faultatlas_classifier.evaluation import Evaluation, evaluate, labels_from_links
from faultatlas_classifier.evidence import Evidence
from faultatlas_flows.classifying import classify
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.sources.labels import read_labels
from faultatlas_miner.store.classes import load_duplicates, load_evidence, load_facts


def evaluate_workspace(workspace: Workspace, labels: Path | None, column: str, encoding: str) -> list[Evaluation]:
    """One evaluation per framework, against a file of labels or else the tracker's duplicate links."""
    classify(workspace)
    with workspace.store.read() as connection:
        facts, texts, links = load_facts(connection), load_evidence(connection), load_duplicates(connection)
    if labels:
        truth = read_labels(labels, column, encoding, texts.keys())
    else:
        truth = labels_from_links(link for link in links if link[1] in texts)
    if not truth:
        raise FaultatlasError("no labels to measure against: the stored comments link no duplicates, so give --labels")
    evidence: dict[str, dict[str, Evidence]] = defaultdict(dict)
    for issue in facts:
        if issue.key in texts:
            evidence[issue.profile][issue.key] = Evidence.from_json(texts[issue.key])
    own = {name: {key: truth[key] for key in found if key in truth} for name, found in evidence.items()}
    return [evaluate(found, own[name], workspace.profiles.get(name)) for name, found in evidence.items() if own[name]]
