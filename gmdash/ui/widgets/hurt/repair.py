"""Which feature is worth repairing."""

from collections.abc import Sequence

import streamlit as st

from gmdash.charts import hurt as charts
from gmdash.runs.rows import to_csv
from gmdash.studies.hurt.predicted import ContenderRuns, hides
from gmdash.studies.hurt.repair import Gain, Repairs, tasks_of
from gmdash.studies.hurt.repair_task import Repair
from gmdash.ui.server import service
from gmdash.ui.widgets import data
from gmdash.ui.widgets.answer import answer
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.frame import literal
from gmdash.ui.widgets.hurt.question import Question
from gmdash.ui.widgets.hurt.work import offer
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.long_table import long_table
from gmdash.ui.widgets.paper import table_for_a_paper
from gmdash.ui.widgets.tables import download
from gmdash.ui.widgets.verify import time_for


def show(link: Link, question: Question, contender: ContenderRuns) -> None:
    client, hidden = service.client(), hides(contender.runs[0])
    if not hidden and data.load(contender.source).present.all():
        answer("No value is missing here, so nothing needs repair.", name="hurt")
        return
    results, label = client.results(contender.runs), f"Repairs · {question.label}"
    tasks = tasks_of(contender, results)
    if len(tasks) < len(contender.runs):
        st.markdown("Repairs keep the settings that tuning chose, so the search comes first.")
        searches = [r for r in contender.runs if r.key not in results or results[r.key].error]
        offer(link, "search", label, searches, lambda: "Run the search")
        return
    results = client.results([*contender.runs, *tasks])
    repairs = Repairs.of(contender, results, question.score)
    lacking = [task for task in tasks if task.seed not in repairs.found]
    if repairs.found:
        so_far = f"So far {len(repairs.found)} of {len(tasks)} seeds. " * bool(lacking)
        answer(repairs.answer(), so_far + repairs.detail(), "hurt")
    elif hidden:
        name = literal(contender.name)
        st.markdown(
            f"This gives one feature at a time its hidden values back, and fits {name} again."
        )
    else:
        st.markdown(
            "The true values are unknown, so this estimates what each feature's would gain."
        )
    if lacking:
        offer(link, "repair", label, lacking, lambda: _button(lacking))
    if not repairs.gains:
        return
    with st.grid(2, min_column_width=420):
        figure = charts.gains(repairs, question.looks[contender.name])
        chart(
            "repairs", figure, "The gain from repairing each feature", charts.gains_height(repairs)
        )
        with st.container(key="repairs"):
            rows = [_row(own, repairs.estimated) for own in repairs.gains]
            long_table(rows, "Gains by feature")
    st.caption(
        "In the order of validation nodes. Gains are paired by seed, with 95% intervals, and above "
        "0 is better. They do not add up: one feature can stand in for another."
    )
    file = f"gmdash-{contender.source.dataset.name}-repairs.csv"
    with st.container(horizontal=True):
        download("Repairs as CSV", file, lambda: to_csv(repairs.rows()), "One row per feature.")
        caption = (
            f"The {'estimated ' * repairs.estimated}gain in {repairs.score.title} of "
            f"{contender.name} from repairing each feature, paired by seed, with 95% intervals."
        )
        table_for_a_paper("repairs", caption, lambda: rows, contender.runs)


def _button(tasks: Sequence[Repair]) -> str:
    """The estimate fits only once, and the time of a prediction is not known."""
    first = tasks[0]
    if not hides(first):
        return "Estimate the gains"
    time = ""
    if data.at_hand(first.source):
        extent = first.source.extent()
        fits = min(first.most_features(extent), extent.features) + 2
        time = time_for(service.client(), tasks, fits)
    return "Measure the gains" + f" ({time})" * bool(time)


def _row(own: Gain, estimated: bool) -> dict[str, str]:
    return {
        "Feature": own.name,
        "Missing" if estimated else "Hidden": f"{own.missing:.0%}",
        "Validation": f"{own.validated:+z.3f}".replace("-", "−"),
        "Test, estimated" if estimated else "Test": own.size.text("+"),
    }
