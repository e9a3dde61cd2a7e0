"""Whether a Prefect API is configured, and whether it answers. Importing this does not import Prefect."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from faultatlas_classifier.repro.releases.index import without_credentials
from faultatlas_miner.errors import FaultatlasError

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}


def is_configured() -> bool:
    """Importing Prefect takes seconds, so it is asked only when one of the places that it reads might say yes."""
    # Prefect reads these when it is imported.
    os.environ.update(NO_TELEMETRY | {name: os.environ[name] for name in NO_TELEMETRY if name in os.environ})
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    places = (os.environ.get("PREFECT_PROFILES_PATH", home / "profiles.toml"), "prefect.toml", "pyproject.toml", ".env")
    if not os.environ.get("PREFECT_API_URL") and not any(
        Path(place).is_file() and (b"api" in (text := Path(place).read_bytes().lower())) and b"url" in text
        for place in places
    ):
        return False
    from prefect.settings import get_current_settings

    return bool(get_current_settings().api.url)


@contextmanager
def answering() -> Iterator[None]:
    """Turn a failure to call the API into one line."""
    import httpx
    from prefect.settings import get_current_settings

    try:
        yield
    except httpx.HTTPError as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        message = f"cannot reach the Prefect API at {get_current_settings().api.url}: {cause}"
        raise FaultatlasError(without_credentials(message)) from error


def require_answer() -> None:
    """The health check needs no password, so this asks for something that does."""
    from prefect.client.orchestration import get_client

    with answering(), get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise error
        client.read_flows(limit=1)
