"""The flow that a work pool's workers run. It needs no store, no token and no file of the scheduler's."""

import threading
from contextlib import suppress
from importlib.metadata import version
from itertools import count
from typing import Any
from uuid import UUID

import httpx
from prefect import State, flow, get_run_logger
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.actions import ArtifactCreate
from prefect.runtime import flow_run
from prefect.states import Failed

from faultatlas_classifier.repro.orders import Order, carry_out
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError

PULSE = "faultatlas.pulse"
"""A label of the flow run, which changes for as long as the worker lives."""


@flow(name="faultatlas-batch", persist_result=False)
def batch(order: str, sender: str, pulse_seconds: float) -> State[Any] | None:
    """Run a batch of repros in the sandbox."""
    if sender != version("faultatlas"):
        return Failed(message=f"The worker has faultatlas {version('faultatlas')}, and needs {sender}.")
    workspace, run_id, ended = Workspace.from_environment(), UUID(flow_run.get_id()), threading.Event()
    with get_client(sync_client=True) as client:
        threading.Thread(target=_pulse, args=(client, run_id, pulse_seconds, ended), daemon=True).start()
        try:
            answers = carry_out(Order.unpack(order), workspace.settings.confirm, workspace.cache, get_run_logger().info)
            # Each answer is sent by itself, so that a worker which is lost has not worked for nothing.
            for position, answer in enumerate(answers):
                client.create_artifact(
                    ArtifactCreate(type="result", description=str(position), data=answer.pack(), flow_run_id=run_id)
                )
        except FaultatlasError as error:
            return Failed(message=str(error))
        finally:
            ended.set()
    return None


def _pulse(client: SyncPrefectClient, run_id: UUID, seconds: float, ended: threading.Event) -> None:
    for beat in count():
        if ended.wait(seconds):
            return
        with suppress(httpx.HTTPError):
            client.update_flow_run_labels(run_id, {PULSE: beat})
