"""A line that names a failure for a person, without what is particular to its reporter."""

import re
import textwrap

from faultatlas_classifier.places import USERS_CODE, is_named
from faultatlas_classifier.wording import template_of
from faultatlas_miner.parse.redaction import hide_homes

_LONGEST = 110
_FOLDERS_BEFORE_A_FILE = re.compile(r"(?<!\S)/\S*/(?=\S+:)")


def stack_title(name: str, message: str, frames: tuple[str, ...]) -> str:
    """`name` is the signal, the error code or the exception, here and below."""
    where = next(filter(is_named, frames), frames[0].lstrip("?") if frames else "code without symbols")
    return f"{name or template_of(message)[:60] or 'Stack'} in {where}"


def subject_title(name: str, message: str) -> str:
    """For a message whose point is a name or a number, which therefore stays."""
    return _titled(name, _FOLDERS_BEFORE_A_FILE.sub("", hide_homes(message)), message)


def message_title(name: str, message: str, site: str) -> str:
    if site.startswith(USERS_CODE):
        # The names are one reporter's, and the title is for all of them.
        return _titled(name, template_of(message), template_of(message))
    return _titled(name, template_of(message, keep_names=True), message)


def _titled(name: str, text: str, message: str) -> str:
    # Masking may have left no word.
    text = text if re.search(r"\w\w", text) else hide_homes(message)
    text = " ".join(text.split())
    if len(text) > _LONGEST:
        text = textwrap.shorten(text, _LONGEST, placeholder=" …") if " " in text[:_LONGEST] else text[:_LONGEST]
    return ": ".join(filter(None, (name, text))) or "Stack without an error"
