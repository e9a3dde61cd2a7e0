"""The pipeline as a Prefect flow, with one task per step."""

from typing import Any

from prefect import State, flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.orchestration import get_client
from prefect.states import Failed

from faultatlas_classifier.repro.releases.index import without_credentials
from faultatlas_flows.steps import STEPS, Job, Summary
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.progress import silent

_STEPS = {step.name: step for step in STEPS}


def run_flow(job: Job) -> Summary:
    """Do what `run_job` does, as a flow run of the configured Prefect server."""
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise FaultatlasError(without_credentials(f"cannot reach the Prefect API at {client.api_url}: {cause}"))
    outcome = pipeline(job, return_state=True).result(raise_on_failure=False)
    if isinstance(outcome, BaseException):
        raise outcome
    assert isinstance(outcome, Summary)
    return outcome


@flow(name="faultatlas-run", persist_result=False)
def pipeline(job: Job) -> Summary | State[Any]:
    summary = Summary()
    for name in _STEPS:
        state = _step.with_options(name=name)(name, job, summary, return_state=True)
        outcome = state.result(raise_on_failure=False)
        if not isinstance(outcome, Summary):
            return Failed(message=f"{name}: {outcome}", data=outcome)
        summary = outcome
    create_markdown_artifact("\n".join(f"    {line}" for line in summary.lines()), key="faultatlas-summary")
    if summary.problems:
        return Failed(message=f"some input was not read: {summary.problems[0]}", data=summary)
    return summary


# A step's real input is the store, which no cache key sees.
@task(cache_policy=NO_CACHE, persist_result=False)
def _step(name: str, job: Job, summary: Summary) -> Summary | State[Any]:
    try:
        return _STEPS[name].run(job, summary, silent)
    except (FaultatlasError, OSError) as error:
        # Raised, it would be logged with a traceback, and its one line says all there is to say.
        return Failed(message=str(error), data=error)
