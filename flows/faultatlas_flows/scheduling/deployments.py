"""Serving a workspace's flows on their schedules."""

import asyncio
import hashlib
import logging
import os
import re
import signal
import socket
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas import FlowRun
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType
from prefect.utilities.asyncutils import run_coro_as_sync

from faultatlas_flows.scheduling import api
from faultatlas_flows.scheduling.flows import SCHEDULED, SERVER_PID
from faultatlas_flows.scheduling.turns import is_due
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.progress import Notify
from faultatlas_miner.store.jobs import latest_entries

_CATCH_UP = "catch-up"


def serve(workspace: Workspace, notify: Notify) -> None:
    """Until SIGINT or SIGTERM, which pause the schedules. The caller must be the workspace's only server."""

    api.require_answer()
    schedule, name = workspace.settings.schedule, deployment_name(workspace)
    with workspace.store.read() as connection:
        entries = latest_entries(connection)
    os.environ[SERVER_PID] = str(os.getpid())
    runner = _runner(name, workspace.home / "prefect")
    with api.answering(), get_client(sync_client=True) as client:
        for job, flow in SCHEDULED.items():
            cron = getattr(schedule, job)
            deployment = RunnerDeployment.from_flow(
                flow,
                name,
                schedules=[Cron(cron, timezone=schedule.timezone)] if cron else [],
                parameters={"home": str(workspace.home)},
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
            deployment_id = run_coro_as_sync(runner.aadd_deployment(deployment))
            waiting = _clear(client, deployment_id)
            due = waiting or is_due(cron, schedule.timezone, entries.get(job), datetime.now(UTC))
            if due and not waiting:
                client.create_flow_run_from_deployment(deployment_id, tags=[_CATCH_UP])
            when = f"{cron} ({schedule.timezone})" if cron else "only when asked"
            notify(f"{flow.name}/{name}: {when}{', and now' if due else ''}")
    notify("Serving. Ctrl-C stops it, and a job that is cut off goes on at the next start.")
    # The runner stops in an orderly way only for SIGTERM.
    signal.signal(signal.SIGINT, lambda *_: signal.raise_signal(signal.SIGTERM))
    try:
        with api.answering():
            asyncio.run(runner.start())
    except (RuntimeError, ExceptionGroup) as error:
        api.require_answer()
        raise FaultatlasError(f"Prefect's runner stopped: {error}") from error


def _runner(name: str, folder: Path) -> Runner:
    # It would say every few seconds that runs are waiting for their turn.
    logging.getLogger("prefect.runner").setLevel(logging.WARNING)
    # Its folder under the temporary one has one name for all users, and belongs to the first of them.
    usual, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        return Runner(name=name, limit=1)
    finally:
        tempfile.tempdir = usual


def deployment_name(workspace: Workspace) -> str:
    """Two workspaces with one name would take each other's runs."""
    place = hashlib.sha256(f"{socket.gethostname()} {workspace.home.as_uri()}".encode()).hexdigest()[:6]
    source = re.sub(r"\W+", "-", workspace.settings.sources[0].rpartition("/")[2]).strip("-").lower()
    return workspace.settings.schedule.name or f"{source}-{place}"


def _clear(client: SyncPrefectClient, deployment_id: UUID) -> bool:
    """A killed server leaves a run that never ends, and a late run for every turn since. One new run does for all.

    Returns whether one is waiting already, because a person asked for it or the last one crashed.
    """
    ours = DeploymentFilter.model_validate({"id": {"any_": [deployment_id]}})

    def runs(*states: str, **more: object) -> list[FlowRun]:
        wanted = FlowRunFilter.model_validate({"state": {"type": {"any_": states}}, **more})
        return client.read_flow_runs(deployment_filter=ours, flow_run_filter=wanted)

    for run in runs("PENDING", "RUNNING", "CANCELLING"):
        client.set_flow_run_state(run.id, Crashed(message="Its server was stopped."), force=True)
    now = datetime.now(UTC)
    while late := runs("SCHEDULED", tags={"any_": ["auto-scheduled", _CATCH_UP]}, expected_start_time={"before_": now}):
        for run in late:
            client.delete_flow_run(run.id)
    return bool(runs("SCHEDULED", expected_start_time={"before_": now}))
