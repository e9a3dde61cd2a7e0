"""Running a job: alone in its workspace, and on record."""

from collections.abc import Callable

from faultatlas_flows.jobs import Job, Step, steps_of
from faultatlas_flows.summary import Problem, Summary
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.progress import Notify
from faultatlas_miner.store import jobs as log

Perform = Callable[[Step, Summary], Summary]
"""Runs one step, with a progress bar or as a Prefect task."""


def run_job(job: Job, perform: Perform, notify: Notify, last: Step | None = None) -> Summary:
    """A scheduled job goes on past a step that fails. `run` stops there, and raises the error."""
    workspace, summary = job.workspace, Summary()
    with workspace.alone("job", notify):
        with workspace.store.write() as connection:
            entry = log.start(connection, job.name)
        for step in (*steps_of(job), *([last] if last else [])):
            try:
                summary = perform(step, summary)
            except Exception as error:
                summary = summary.with_problems(Problem(f"{step.name}: {_describe(error)}"))
                if not job.scheduled:
                    _end(job, entry, summary)
                    raise
        _end(job, entry, summary)
    return summary


def _describe(error: Exception) -> str:
    return str(error) if isinstance(error, FaultatlasError | OSError) else f"{type(error).__name__}: {error}"


def _end(job: Job, entry: int, summary: Summary) -> None:
    with job.workspace.store.write() as connection:
        log.end(connection, entry, [problem.text for problem in summary.problems])
