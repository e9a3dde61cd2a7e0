"""Filling templates, so that issue text stays text."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from faultatlas_reports.weekly import LISTED
from faultatlas_reports.wording import count


def code_span(text: str) -> str:
    """Markdown for any text. In a code span GitHub makes no mention, link, image or tag."""
    text = " ".join(text.split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text or not text else f"{fence}{text}{fence}"


_TEMPLATES = Environment(
    loader=PackageLoader("faultatlas_reports"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {"counted": count, "code": code_span, "number": "{:,}".format, "day": "{:%Y-%m-%d}".format}
_TEMPLATES.globals["LISTED"] = LISTED
_TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
