"""Telling users' automations of each regression, once."""

import asyncio
import uuid
from dataclasses import replace

from prefect.events import Event, Resource
from prefect.events.clients import get_events_client

from faultatlas_classifier.repro.releases.recipes import release_order
from faultatlas_flows.jobs import Job, Means, Step
from faultatlas_flows.summary import Summary
from faultatlas_miner.parse.redaction import hide_homes
from faultatlas_miner.store import jobs as queries
from faultatlas_miner.store.rows import Row
from faultatlas_miner.text import printable

REGRESSED = "faultatlas.class.regressed"


def _announce(job: Job, summary: Summary, means: Means) -> Summary:
    store = job.workspace.store
    with store.read() as connection:
        regressions = [row for row in queries.regressions(connection) if is_news(row)]
    for row in regressions:
        asyncio.run(_deliver(_event(job, row)))
        with store.write() as connection:
            queries.note_announcement(connection, row["class_id"], row["regressed_in"])
    notes = (f"Regression in class {row['class_id']}: it {row['reason']}" for row in regressions)
    return replace(summary, notes=(*summary.notes, *notes))


def is_news(regression: Row) -> bool:
    """More releases can show that a regression began earlier than was announced. It is still the same one."""
    return all(release_order(old) < release_order(regression["regressed_in"]) for old in regression["announced"])


def _event(job: Job, row: Row) -> Event:
    return Event(
        # If the run is killed before the store knows of the event, the server knows the second one by its id.
        id=uuid.uuid5(uuid.NAMESPACE_URL, f"{job.home.as_uri()}#{row['class_id']} {row['regressed_in']}"),
        event=REGRESSED,
        resource=Resource({"prefect.resource.id": f"faultatlas.class.{row['class_id']}"}),
        payload={key: row[key] for key in row if key != "announced"} | {"title": printable(hide_homes(row["title"]))},
    )


async def _deliver(event: Event) -> None:
    """`emit_event` would return before the server has it, and would keep quiet if it never did."""
    async with get_events_client(reconnection_attempts=2, checkpoint_every=1) as client:
        await client.emit(event)


ANNOUNCE = Step("announce", _announce)
