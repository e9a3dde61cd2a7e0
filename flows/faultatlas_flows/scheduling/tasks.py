"""A step as a Prefect task, which is tried again if its failure may pass."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from prefect import State, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from faultatlas_flows.jobs import Job, Means, Step
from faultatlas_flows.scheduling.pool import open_courier
from faultatlas_flows.summary import Summary
from faultatlas_miner.errors import FaultatlasError, UsageError
from faultatlas_miner.text import printable


def perform_as_task(job: Job, step: Step, before: Summary) -> Summary:
    pauses = list(job.workspace.settings.schedule.retry_seconds) if job.scheduled else []
    tries = _Tries(job, step, before, after=before)
    as_task = task(
        name=step.name,
        # A step's real input is the store, which no cache key sees.
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(pauses),
        retry_delay_seconds=pauses or 0,
        retry_condition_fn=(lambda *_: tries.may_go_better) if pauses else None,
    )
    as_task(lambda: tries.make_one())(return_state=True)
    if tries.error:
        raise tries.error
    return tries.after


def log(message: str) -> None:
    get_run_logger().info("%s", printable(message))


@dataclass
class _Tries:
    job: Job
    step: Step
    before: Summary
    after: Summary
    error: Exception | None = None

    @property
    def may_go_better(self) -> bool:
        if self.error:
            return not isinstance(self.error, UsageError)
        return any(problem.transient for problem in self.after.problems[len(self.before.problems) :])

    def make_one(self) -> State[Any] | None:
        # What an earlier try has done stays done, and its problems are forgotten.
        so_far, self.error = replace(self.after, problems=self.before.problems), None
        try:
            with ExitStack() as held:
                courier = open_courier(self.job.workspace.settings.pool, held)
                self.after = self.step.run(self.job, so_far, Means(log, courier=courier))
        except Exception as error:
            self.error = error
            if not isinstance(error, FaultatlasError | OSError):
                raise
            # Raised, it would be logged with a traceback, and its one line says all there is to say.
            return Failed(message=str(error))
        problems = self.after.problems[len(self.before.problems) :]
        return Failed(message=problems[0].text) if problems else None
