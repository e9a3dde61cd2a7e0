"""The report's charts, as Altair objects that an analyst can change."""

from collections import Counter

import altair as alt
import vl_convert

from faultatlas_reports.classes import FailureClass, recent_weeks
from faultatlas_reports.weekly import Weekly

VOLUME_WEEKS = 26
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
GREYS = {"other kinds": "#8a94a3", "no kind": "#d5dae1"}
FONT = "Arial, Helvetica, sans-serif"


def volume_by_kind(weekly: Weekly) -> alt.Chart | None:
    weeks = recent_weeks(weekly.snapshot, VOLUME_WEEKS)
    if not weeks:
        return None
    names = {week.start: str(week) for week in weeks}
    rows = weekly.snapshot.rows(
        """
        SELECT date_trunc('week', created_at)::TIMESTAMP AS week, kind FROM issues WHERE created_at >= ? ORDER BY ALL
        """,
        weeks[0].start,
    )
    kinds = [kind for kind, _ in Counter(row["kind"] for row in rows if row["kind"]).most_common(len(COLOURS))]
    counts = Counter(
        (names[row["week"]], row["kind"] if row["kind"] in kinds else "other kinds" if row["kind"] else "no kind")
        for row in rows
    )
    if not counts:
        return None
    drawn = {kind for _, kind in counts}
    colours = dict(zip(kinds, COLOURS, strict=False)) | {name: grey for name, grey in GREYS.items() if name in drawn}
    values = [
        {"week": week, "kind": kind, "issues": issues, "order": list(colours).index(kind)}
        for (week, kind), issues in counts.items()
    ]
    busiest = max(Counter(row["week"] for row in rows).values())
    labels = list(names.values())
    chart = (
        alt.Chart({"values": values}, width=1010, height=200)
        .mark_bar()
        .encode(
            alt.X("week:O", title=None).scale(domain=labels).axis(labelAngle=0, values=labels[::-3]),
            alt.Y("issues:Q").axis(tickCount=min(5, busiest), format="d"),
            alt.Color("kind:N", title=None).scale(domain=list(colours), range=list(colours.values())),
            alt.Order("order:Q"),
        )
    )
    return _styled(chart)


def issues_by_kind(weekly: Weekly) -> alt.Chart | None:
    """What can be drawn without dates."""
    values = weekly.snapshot.rows(
        "SELECT kind, count(*) AS issues FROM issues WHERE kind IS NOT NULL GROUP BY 1 ORDER BY 1"
    )
    if not values:
        return None
    chart = (
        alt.Chart({"values": values}, width=1040, height=alt.Step(20))
        .mark_bar(color=COLOURS[0])
        .encode(
            alt.X("issues:Q").axis(tickMinStep=1, tickCount=min(8, max(row["issues"] for row in values)), format="d"),
            alt.Y("kind:N", title=None, sort="-x"),
        )
    )
    return _styled(chart)


def class_trend(weekly: Weekly, failure_class: FailureClass, highest: int) -> alt.Chart:
    """A class's reporters a week, on an axis that ends at `highest` so that classes can be compared."""
    weeks = [f"{week.start:W%V}" for week in weekly.trend_weeks]
    values = [
        {"week": week, "reporters": reporters, "now": week == weeks[-1]}
        for week, reporters in zip(weeks, failure_class.weekly, strict=True)
    ]
    chart = (
        alt.Chart({"values": values}, width=235, height=60)
        .mark_bar()
        .encode(
            alt.X("week:O", title=None).scale(domain=weeks).axis(labelAngle=0, values=weeks[::-3]),
            alt.Y("reporters:Q", title=None).scale(domain=[0, highest]).axis(values=[0, highest], format="d"),
            alt.Color("now:N", legend=None).scale(domain=[False, True], range=["#9dbfdb", COLOURS[0]]),
        )
    )
    return _styled(chart)


def svg(chart: alt.Chart) -> str:
    """Drawn here rather than in the browser, so that the page needs no script from the network."""
    return vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])


def _styled(chart: alt.Chart) -> alt.Chart:
    axis = alt.AxisConfig(gridColor="#e8ebef", ticks=False, labelPadding=5, labelFontSize=11, titleFontWeight="normal")
    styled: alt.Chart = chart.configure(font=FONT, aria=False, axis=axis, view=alt.ViewConfig(stroke=None))
    return styled
