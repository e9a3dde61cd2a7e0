"""Reading a TOML file that a person has written into a model."""

import tomllib
from importlib.resources.abc import Traversable
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from faultatlas_miner.errors import FaultatlasError

Model = TypeVar("Model", bound=BaseModel)


def load_model(file: Traversable, model: type[Model]) -> Model:
    """An error names the file, and the line or the key."""
    try:
        return model.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        key, cause = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise FaultatlasError(f"{file}: {key}: {cause}") from error
    except UnicodeDecodeError as error:
        raise FaultatlasError(f"{file}: not UTF-8 text; save it as UTF-8") from error
    except ValueError as error:
        raise FaultatlasError(f"{file}: {error}") from error
