"""Charts that compare methods over a whole grid."""

from typing import Any

from gmdash.analysis.ranks import win_rates
from gmdash.charts import style
from gmdash.charts.style import Figure
from gmdash.charts.tables import AROUND_ZERO, heatmap
from gmdash.papers.labels import titled
from gmdash.papers.rankings import Rankings
from gmdash.studies.unlearned import SHORT_LEGEND


def _key(rankings: Rankings) -> dict[str, str]:
    return {"key": SHORT_LEGEND * bool(rankings.unlearned)}


def _by_method(rankings: Rankings, trace: dict[str, Any], x: dict[str, Any]) -> Figure:
    y = style.axis("", type="category", autorange="reversed", dtick=1)
    trace["y"] = [style.plain(rankings.label(name)) for name in trace["y"]]
    trace |= {"hovertemplate": "%{y}: %{hovertext}<extra></extra>"}
    return style.figure(
        [trace], x, y, showlegend=False, margin=style.NO_LEGEND, meta=_key(rankings)
    )


def _heading(rankings: Rankings) -> str:
    return "AUC" if rankings.is_area else rankings.score.heading


def mean_ranks(rankings: Rankings) -> Figure:
    places = rankings.mean_ranks
    margins = [place.margin for place in places.values()]
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [place.mean for place in places.values()],
        "y": list(places),
        "error_x": {"array": margins, "color": style.NEUTRAL, "thickness": 1.5, "width": 3},
        "hovertext": [place.text() for place in places.values()],
        "marker": {"size": 11, "color": list(map(style.colour, places))},
    }
    return _by_method(
        rankings, trace, style.axis("Mean rank (1 is best)", range=[0.5, len(places) + 0.5])
    )


def worst_gaps(rankings: Rankings) -> Figure:
    gaps = dict(sorted(rankings.worst_gaps.items(), key=lambda item: item[1]))
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": [gap for gap, _ in gaps.values()],
        "y": list(gaps),
        "texttemplate": "%{x:.3f}",
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [f"{gap:.3f} on {where}" for gap, where in gaps.values()],
        "marker": {"color": list(map(style.colour, gaps))},
    }
    widest = max(gap for gap, _ in gaps.values()) or 1
    return _by_method(
        rankings,
        trace,
        style.axis(f"{_heading(rankings)} behind the best method", range=[0, 1.3 * widest]),
    )


def wins(rankings: Rankings) -> Figure:
    names, rates = rankings.methods, win_rates(rankings.scores).tolist()
    cells = {
        (row, ("", other)): (rate, f"{100 * rate:.0f}", tip)
        for row, own in zip(names, rates, strict=True)
        for other, rate in zip(names, own, strict=True)
        if row != other
        for tip in [style.plain(f"{titled(row)} beats {titled(other)} in {rate:.0%}")]
    }
    return heatmap(names, [("", name) for name in names], cells, AROUND_ZERO)


def score_against_time(rankings: Rankings) -> Figure:
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": style.plain(rankings.label(name)),
            "x": [seconds],
            "y": [score.mean],
            "error_y": {"array": [score.margin], "thickness": 1, "width": 0},
            "marker": {"size": 11, "color": style.colour(name), "symbol": style.symbol(name)},
            "hovertemplate": f"{score.text()} in {seconds:.2g} s",
        }
        for (name, score), seconds in zip(
            rankings.mean_scores.items(), rankings.seconds, strict=True
        )
    ]
    x = style.axis("Seconds for a run", type="log", tickformat="~g", minorloglabels="complete")
    if 3 < max(rankings.seconds) / min(rankings.seconds) < 60:
        x["dtick"] = "D2"  # 1, 2 and 5. Here Plotly would label every digit, over each other.
    return style.figure(
        traces,
        x,
        style.score_axis(f"Mean {rankings.measure}", rankings.score.span),
        hoverlabel={"namelength": -1},
        meta=_key(rankings),
    )


def transfer(rankings: Rankings) -> Figure:
    found = rankings.transfer
    cells = {
        (dataset, ("", name)): ((1 + rho) / 2, f"{rho:.2f}", tip)
        for (dataset, name), rho in found.items()
        if rho is not None
        for tip in [style.plain(f"{titled(dataset)}, {titled(name)}: ρ = {rho:.2f}")]
    }
    datasets = list(dict.fromkeys(dataset for dataset, _ in found))
    return heatmap(datasets, list(dict.fromkeys(("", m) for _, m in found)), cells, AROUND_ZERO)
