"""Bringing the stored classes up to date."""

import json
from collections.abc import Mapping, Sequence
from importlib import import_module

from faultatlas_classifier.curation import curate
from faultatlas_classifier.decisions import load_decisions
from faultatlas_classifier.evidence import Evidence, classifier_version, gather
from faultatlas_classifier.groups import Group, group_failures
from faultatlas_classifier.identity import Before, identify
from faultatlas_classifier.mistakes import known_wordings
from faultatlas_classifier.signatures import Signature, digest, signature_of
from faultatlas_classifier.summaries import Row, Summary
from faultatlas_miner.profiles import Profiles
from faultatlas_miner.progress import Progress, silent
from faultatlas_miner.records import Failure
from faultatlas_miner.store import classes as tables
from faultatlas_miner.store.classes import IssueFacts
from faultatlas_miner.store.database import Store
from faultatlas_miner.store.rows import to_batch

Proven = Mapping[str, Sequence[Sequence[Failure]]]
"""By profile, the sets of failures that runs of one script have shown to be one."""


def classify(store: Store, profiles: Profiles, proven: Proven | None = None, progress: Progress = silent) -> int:
    """Returns the number of classes.

    Only new and edited issues are read. The distinct signatures are then clustered afresh, which is what makes the
    classes independent of the order of imports. Everything is written in one transaction.
    """
    with store.turn():
        with store.read() as connection:
            used = {name: profiles.get(name) for name in tables.load_profiles(connection)}
            pending = [
                i for name, p in used.items() for i in tables.load_pending(connection, name, classifier_version(p))
            ]
            decisions = [decision for decision in load_decisions(connection) if not decision.undone]
            built_from, classes, issues = tables.load_state(connection)
        proofs = {
            name: [[signature_of(failure, profile) for failure in proof] for proof in (proven or {}).get(name, ())]
            for name, profile in used.items()
        }
        inputs = digest(issues, decisions, [[s.to_json() for s in proof] for name in used for proof in proofs[name]])
        if not pending and inputs == built_from:
            return classes

        fresh: list[tuple[str, str, str, str]] = []
        for rows in gather(store, profiles, pending):
            # scikit-learn takes most of a second to load, which the workers can spend on the other batches.
            import_module("faultatlas_classifier.clustering")
            fresh += rows
            progress(len(fresh), len(pending))
        edited = {issue.key for issue in pending if issue.edited}
        with store.read() as connection:
            facts = {issue.key: issue for issue in tables.load_facts(connection)}
            texts = tables.load_evidence(connection) | {row[0]: row[3] for row in fresh}
            assigned = {key: value for key, value in tables.load_assigned(connection).items() if key[0] not in edited}
            before = Before(tables.load_ids(connection), assigned, tables.load_redirects(connection))
        evidence = {key: Evidence.from_json(texts.pop(key)) for key in facts}

        groups: list[Group] = []
        unreported: list[Row] = []
        for name, profile in used.items():
            own = {key: found for key, found in evidence.items() if facts[key].profile == name}
            found = group_failures(own, known_wordings(profile), proofs[name])
            for group in curate(found, [decision for decision in decisions if decision.profile == name], own):
                if group.is_reported:
                    groups.append(group)
                else:
                    unreported += (_signature_row(w.signature, name, None, None) for w in group.wordings)
        rows_by_table = _describe(groups, before, evidence, facts) | {"classified": [(inputs,)]}
        rows_by_table["signatures"] += unreported
        batches = {table: to_batch(rows) for table, rows in rows_by_table.items()}
        with store.write() as connection:
            tables.save_evidence(connection, to_batch(fresh))
            tables.save_classes(connection, batches)
    return len(groups)


def _describe(
    groups: list[Group], before: Before, evidence: Mapping[str, Evidence], facts: Mapping[str, IssueFacts]
) -> dict[str, list[Row]]:
    identities = identify(groups, before)
    rows: dict[str, list[Row]] = {"classes": [], "assignments": [], "signatures": []}
    rows["redirects"] = list(identities.redirects.items())
    rows["issue_kinds"] = [(key, found.prose_kind) for key, found in evidence.items() if not found.signatures]
    for class_id, group in zip(identities.class_ids, groups, strict=True):
        summary = Summary(class_id, group, evidence, facts)
        rows["classes"].append(row := summary.class_row())
        rows["assignments"] += summary.assignment_rows()
        rows["issue_kinds"] += summary.kind_rows()
        signatures = (wording.signature for wording in group.wordings)
        rows["signatures"] += (_signature_row(s, row[1], class_id, identities.homes[s.key]) for s in signatures)
    return rows


def _signature_row(signature: Signature, profile: object, class_id: str | None, home_id: str | None) -> Row:
    return signature.key, profile, class_id, home_id, json.dumps(signature.to_json(), ensure_ascii=False)
