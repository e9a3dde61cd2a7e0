"""Each job as a Prefect flow, with one task per step."""

import os
import signal
from functools import partial
from pathlib import Path
from typing import Any

from prefect import Flow, State, flow
from prefect.artifacts import create_markdown_artifact
from prefect.client.orchestration import get_client
from prefect.client.schemas import FlowRun
from prefect.states import Failed

from faultatlas_flows.jobs import Job, JobName
from faultatlas_flows.running import run_job
from faultatlas_flows.scheduling import api
from faultatlas_flows.scheduling.events import ANNOUNCE
from faultatlas_flows.scheduling.tasks import log, perform_as_task
from faultatlas_flows.sources import required_sources
from faultatlas_flows.summary import Problem, Summary
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.parallel import end_with
from faultatlas_miner.text import printable

Ending = Summary | State[Any]

SERVER_PID = "FAULTATLAS_SERVER_PID"
"""The variable in which `serve` names itself to the flow runs that it starts."""
_RESUMED = "resumed"
_PROBLEMS_SHOWN = 20


def run_as_flow(job: Job) -> Summary:
    """Run a job in this process, as a flow run of the configured Prefect server."""
    api.require_answer()
    outcome = run(job, return_state=True).result(raise_on_failure=False)
    if isinstance(outcome, BaseException):
        raise outcome
    assert isinstance(outcome, Summary)
    return outcome


def _resume(_: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    """Each step goes on from what the store holds. A run that crashes twice waits for its next turn."""
    if flow_run.deployment_id and _RESUMED not in flow_run.tags:
        with get_client(sync_client=True) as client:
            client.create_flow_run_from_deployment(
                flow_run.deployment_id, tags=[_RESUMED], idempotency_key=f"{_RESUMED} {flow_run.id}"
            )


@flow(name="faultatlas-run", persist_result=False)
def run(job: Job) -> Ending:
    """Import, sync, classify, confirm and report."""
    return _conduct(job)


@flow(name="faultatlas-update", persist_result=False, on_crashed=[_resume])
def update(home: Path) -> Ending:
    """Sync, classify and label."""
    return _scheduled("update", home)


@flow(name="faultatlas-confirm", persist_result=False, on_crashed=[_resume])
def confirm(home: Path) -> Ending:
    """Run the repros that are due."""
    return _scheduled("confirm", home)


@flow(name="faultatlas-releases", persist_result=False, on_crashed=[_resume])
def releases(home: Path) -> Ending:
    """Look for a new release, and run the repros on it."""
    return _scheduled("releases", home)


@flow(name="faultatlas-report", persist_result=False, on_crashed=[_resume])
def report(home: Path) -> Ending:
    """Reconcile with GitHub, and write the weekly report."""
    return _scheduled("report", home)


SCHEDULED = {"update": update, "confirm": confirm, "releases": releases, "report": report}


def _scheduled(name: JobName, home: Path) -> Ending:
    if server := os.environ.get(SERVER_PID):
        # It holds the token, and must not go on labelling once its server has been killed.
        end_with(int(server))
        # Ctrl-C reaches this process too, and it is the server's to act on.
        signal.signal(signal.SIGINT, lambda *_: None)
    try:
        job = Job(name, home, *required_sources(Workspace(home)))
    except FaultatlasError as error:
        return _concluded(name, Summary().with_problems(Problem(str(error))), error)
    return _conduct(job)


def _conduct(job: Job) -> Ending:
    try:
        return _concluded(job.name, run_job(job, partial(perform_as_task, job), log, last=ANNOUNCE))
    except (FaultatlasError, OSError) as error:
        return _concluded(job.name, Summary().with_problems(Problem(str(error))), error)


def _concluded(name: JobName, summary: Summary, error: Exception | None = None) -> Ending:
    problems = [f"{'Failed:':<16}{problem.text}" for problem in summary.problems[:_PROBLEMS_SHOWN]]
    # Indented, all of it is a block of code, in which a reporter's words are not markup.
    lines = printable("\n".join([*summary.lines(), *problems])).splitlines()
    text = "\n".join(f"    {line}" for line in lines)
    create_markdown_artifact(text, key=f"faultatlas-{name}")
    if name != "run":
        log(f"Summary:\n{text}")
    return Failed(message=summary.problems[0].text, data=error or summary) if summary.problems else summary
