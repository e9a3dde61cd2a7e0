"""The sections of the page. A notebook shows each as the value of a cell."""

import altair as alt
from markupsafe import Markup

from faultatlas_classifier.repro.releases.recipes import release_order
from faultatlas_reports import charts
from faultatlas_reports.attention import next_action
from faultatlas_reports.rendering import render
from faultatlas_reports.verdicts import distinct
from faultatlas_reports.weekly import LISTED, Weekly

SCRIPTS_PER_CLASS = 3


class Section:
    def __init__(self, template: str, **values: object) -> None:
        self.html = render(template, **values)

    def _repr_html_(self) -> str:
        # Jupyter would typeset whatever an issue has between two dollar signs.
        return f'<div class="atlas tex2jax_ignore mathjax_ignore">{self.html}</div>'

    def __repr__(self) -> str:
        return "<a section of the report>"


def style() -> Section:
    return Section("style.html")


def attention(weekly: Weekly) -> Section:
    return Section("attention.html", weekly=weekly)


def trends(weekly: Weekly) -> Section:
    highest = max((max(c.weekly) for c in weekly.trending), default=0)
    return Section(
        "trends.html",
        volume=_drawn(charts.volume_by_kind(weekly)),
        classes=[(c, _drawn(charts.class_trend(weekly, c, highest))) for c in weekly.trending],
        kinds=_drawn(charts.issues_by_kind(weekly)) if weekly.totals["undated"] else None,
    )


def verdicts(weekly: Weekly) -> Section:
    rows = [(c, distinct(weekly.repros[c.class_id])[:SCRIPTS_PER_CLASS]) for c in weekly.tested[:LISTED]]
    releases = sorted({release for _, repros in rows for repro in repros for release in repro.runs})
    return Section("verdicts.html", weekly=weekly, rows=rows, releases=sorted(releases, key=release_order))


def reviews(weekly: Weekly) -> Section:
    return Section("reviews.html", weekly=weekly)


def classes(weekly: Weekly) -> Section:
    return Section("classes.html", weekly=weekly, next_action=next_action)


def gaps(weekly: Weekly) -> Section:
    return Section("gaps.html", weekly=weekly)


def _drawn(chart: alt.Chart | None) -> Markup | None:
    return None if chart is None else Markup(charts.svg(chart))
