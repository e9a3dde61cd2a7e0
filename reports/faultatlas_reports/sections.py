"""The sections of the page. A notebook shows each as the value of a cell."""

from markupsafe import Markup

from faultatlas_classifier.repro.releases.recipes import release_order
from faultatlas_reports import charts
from faultatlas_reports.attention import next_action
from faultatlas_reports.rendering import render
from faultatlas_reports.weekly import LARGEST, Weekly

SCRIPTS_PER_CLASS = 2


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
    figures = {"Issues a week, by kind": charts.volume_by_kind(weekly)}
    figures["Reporters a week, in the most reported classes"] = charts.class_trends(weekly)
    if weekly.totals["undated"]:
        figures["All issues with a known kind, dated or not"] = charts.issues_by_kind(weekly)
    drawn = {caption: Markup(charts.svg(chart)) for caption, chart in figures.items() if chart is not None}
    return Section("trends.html", figures=drawn)


def verdicts(weekly: Weekly) -> Section:
    rows = [(c, weekly.repros[c.class_id][:SCRIPTS_PER_CLASS]) for c in weekly.tested[:LARGEST]]
    releases = sorted({release for _, repros in rows for repro in repros for release in repro.runs})
    return Section("verdicts.html", weekly=weekly, rows=rows, releases=sorted(releases, key=release_order))


def fixes(weekly: Weekly) -> Section:
    return Section("fixes.html", weekly=weekly)


def classes(weekly: Weekly) -> Section:
    return Section("classes.html", weekly=weekly, next_action=next_action)


def gaps(weekly: Weekly) -> Section:
    return Section("gaps.html", weekly=weekly)
