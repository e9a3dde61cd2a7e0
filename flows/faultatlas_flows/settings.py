"""The optional `faultatlas.toml` of a workspace."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from faultatlas_classifier.repro.options import ConfirmSettings
from faultatlas_miner.errors import FaultatlasError


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    sources: tuple[str, ...] = ()
    """What `run` reads when it is given nothing. Paths are relative to the workspace."""
    confirm: ConfirmSettings = ConfirmSettings()


def load_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise FaultatlasError(f"{path}: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise FaultatlasError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
