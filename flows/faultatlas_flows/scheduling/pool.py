"""Carrying orders to a Prefect work pool, and its answers back. Both travel through the Prefect API alone."""

import time
from contextlib import ExitStack, suppress
from functools import cached_property
from importlib.metadata import version
from uuid import UUID

import httpx
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas import FlowRun
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.exceptions import ObjectAlreadyExists
from prefect.states import Cancelled, Crashed

from faultatlas_classifier.repro.orders import Answer, Order
from faultatlas_classifier.repro.remote import Receipt
from faultatlas_classifier.repro.sandbox.launcher import Unavailable
from faultatlas_flows.scheduling import api, worker
from faultatlas_flows.scheduling.options import PoolSettings

_POLL_SECONDS = 0.5
_PULSES_PER_SILENCE = 6


def open_courier(settings: PoolSettings, held: ExitStack) -> "PoolCourier | None":
    """None when scripts run on this machine. Batches that are still out when `held` closes are withdrawn."""
    if settings.name is None:
        return None
    held.enter_context(api.answering())
    courier = PoolCourier(held.enter_context(get_client(sync_client=True)), settings.name, settings)
    held.callback(courier.withdraw)
    return courier


def workers_online(pool: str) -> int:
    with api.answering(), get_client(sync_client=True) as client:
        try:
            return sum(each.status == "ONLINE" for each in client.read_workers_for_work_pool(pool))
        except httpx.HTTPStatusError as error:
            if error.response.status_code != 404:
                raise
            return 0


class PoolCourier:
    def __init__(self, client: SyncPrefectClient, pool: str, settings: PoolSettings) -> None:
        self._client, self._pool, self._settings = client, pool, settings
        self._out: set[UUID] = set()
        self._deserted = False

    def send(self, order: Order) -> str:
        parameters = {
            "order": order.pack(),
            "sender": version("faultatlas"),
            "pulse_seconds": self._settings.silence_seconds / _PULSES_PER_SILENCE,
        }
        run = self._client.create_flow_run_from_deployment(self._deployment, parameters=parameters)
        self._out.add(run.id)
        return str(run.id)

    def collect(self, ticket: str) -> Receipt:
        run_id = UUID(ticket)
        loss = self._await_end(run_id)
        self._out.remove(run_id)
        artifacts = self._client.read_artifacts(
            flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [run_id]}})
        )
        # They are about to be in the store, and would fill Prefect's database.
        for artifact in artifacts:
            self._client.delete_artifact(artifact.id)
        artifacts.sort(key=lambda artifact: int(artifact.description or 0))
        return Receipt([Answer.unpack(str(artifact.data)) for artifact in artifacts], loss)

    def withdraw(self) -> None:
        with suppress(httpx.HTTPError):
            while self._out:
                self._client.set_flow_run_state(self._out.pop(), Cancelled(message="Nobody waits for it."), force=True)

    def _await_end(self, run_id: UUID) -> str | None:
        """Returns why the run did not complete. Only this machine's clock is used."""
        settings, seen, since = self._settings, None, time.monotonic()
        while True:
            run = self._client.read_flow_run(run_id)
            assert run.state
            if run.state.is_final():
                return None if run.state.is_completed() else f"a worker's batch ended: {_ending(run)}"
            if (sign := (run.state.type, run.labels.get(worker.PULSE))) != seen:
                seen, since = sign, time.monotonic()
            waited = time.monotonic() - since
            if run.state.is_running() and waited > settings.silence_seconds:
                loss = f"a worker was lost: it gave no sign of life for {settings.silence_seconds:g} s"
                self._client.set_flow_run_state(run_id, Crashed(message=loss), force=True)
                return loss
            if run.state.is_scheduled() and (self._deserted or waited > settings.wait_seconds):
                # The other batches would each wait as long again.
                self._deserted = True
                self._client.set_flow_run_state(run_id, Cancelled(message="No worker took it."), force=True)
                self._out.remove(run_id)
                where = f"the queue {settings.queue} of the work pool {self._pool}"
                raise Unavailable(f"no worker took a batch from {where} in {settings.wait_seconds:g} s")
            self._deserted = False
            if not run.state.is_running() and waited > settings.wait_seconds:
                self._client.set_flow_run_state(run_id, Crashed(), force=True)
                return f"a worker was lost: it took a batch, and did not start it in {settings.wait_seconds:g} s"
            time.sleep(_POLL_SECONDS)

    @cached_property
    def _deployment(self) -> UUID:
        with suppress(ObjectAlreadyExists):
            self._client.create_work_pool(
                WorkPoolCreate(name=self._pool, type="process", base_job_template=_template())
            )
        return self._client.create_deployment(
            self._client.create_flow(worker.batch),
            name=f"{self._pool}-{self._settings.queue}",
            entrypoint=f"{worker.__name__}.{worker.batch.fn.__name__}",
            work_pool_name=self._pool,
            work_queue_name=self._settings.queue,
            # The code is installed on the worker. With no step at all, Prefect would copy a folder in search of it.
            pull_steps=[{"prefect.deployments.steps.set_working_directory": {"directory": "."}}],
            enforce_parameter_schema=False,
        )


def _ending(run: FlowRun) -> str:
    return " ".join(f"{run.state_name}. {(run.state and run.state.message) or ''}".split())[:300]


def _template() -> dict[str, object]:
    from prefect.workers.process import ProcessWorker

    return ProcessWorker.get_default_base_job_template()
