"""Where a page's results come from, and checking the atlas's on this machine."""

import random
from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from gmdash.engine.client import Client
from gmdash.engine.job import duration
from gmdash.exchange.checks import TOLERANCE
from gmdash.papers import time_estimate
from gmdash.runs.task import Result, Task
from gmdash.store.found import Found
from gmdash.wording import counted

SAMPLE = 10
ROUNDING = 1e-9


def time_of(client: Client, tasks: Sequence[Task]) -> time_estimate.Estimate | None:
    workers, hardware = client.engine.pool.size, client.engine.provenance.get("hardware", "")
    return time_estimate.estimate(client.store, tasks, workers, hardware)


def time_for(client: Client, tasks: Sequence[Task], times: int = 1) -> str:
    """Such as `roughly 3 min`; empty unless all are runs."""
    if not (found := time_of(client, tasks)):
        return ""
    return f"{'at a guess' if found.guess else 'roughly'} {duration(times * found.seconds)}"


def origins(shipped: int, own: int) -> str:
    """Of so many results. Empty if the atlas has no part in them."""
    counts = {"the atlas": shipped, "this machine": own}
    return ", ".join(f"{n:,} from {origin}" for origin, n in counts.items() if n and shipped)


def agreement(client: Client, tasks: Sequence[Task], results: Mapping[str, Result]) -> str:
    """Empty unless results of the atlas were computed again here."""
    own = [t for t in tasks if (r := results.get(t.key)) and not (r.shipped or r.error)]
    differences = {
        key: abs(results[key].values["f1"] - theirs.values["f1"])
        for key, theirs in client.store.atlas.results(own).items()
        if "f1" in theirs.values
    }
    if not differences:
        return ""
    on_gpu = {key for key in differences if results[key].values.get("device") == "cuda"}
    equal = sum(
        difference < ROUNDING + TOLERANCE * (key in on_gpu)
        for key, difference in differences.items()
    )
    runs, largest = counted(len(differences), "run gives", "runs give"), max(differences.values())
    within = f", within {TOLERANCE} on the GPU" * bool(on_gpu)
    rest = f"; the largest difference is {largest:.3f}" * (largest >= ROUNDING)
    return f"Verified: {equal:,} of {runs} the atlas's macro-F1{within}{rest}."


def verify(client: Client, results: Found, start: Callable[[Sequence[Task]], None]) -> None:
    help = "Recompute results that came with gmdash, and compare."
    box = st.popover(
        "Verify", icon=":material/fact_check:", help=help, key="verify", on_change="rerun"
    )
    if not box.open:  # the estimate for a whole grid takes a moment
        return
    shipped = results.shipped_tasks()

    def begin(count: int) -> None:
        st.session_state["verify"] = False  # or it would cover the results
        start(random.sample(shipped, count) if count < len(shipped) else shipped)

    with box:
        st.caption(
            f"{counted(len(shipped), 'result here comes', 'results here come')} from the atlas, "
            "which ships with gmdash. A recomputed one takes its place. Another processor rounds "
            "differently, which can move a single run by a few test nodes."
        )
        if len(shipped) > SAMPLE:
            st.button(
                f"Verify {SAMPLE} runs picked at random",
                key="verify-some",
                on_click=begin,
                args=(SAMPLE,),
            )
        time = time_for(client, shipped)
        label = (
            f"Verify all {len(shipped):,}" if shipped[1:] else "Verify it"
        ) + f" ({time})" * bool(time)
        st.button(label, key="verify-all", on_click=begin, args=(len(shipped),))
