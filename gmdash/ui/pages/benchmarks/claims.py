"""The papers' claims beside our measurements."""

import zlib
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import groupby

import streamlit as st

from gmdash.charts import claims as charts
from gmdash.papers import export, verdicts
from gmdash.papers.claim_looks import Followed, follow, next_look
from gmdash.papers.claims import NO_MORE, THE_RULE, Claim, Judged, tally, unlearned_remark
from gmdash.papers.labels import seed_counts
from gmdash.papers.rule import FAILS, HOLDS, NO_DIFFERENCE, OPEN
from gmdash.runs.learning import MEANING
from gmdash.runs.rows import to_csv
from gmdash.runs.task import Results
from gmdash.ui.server import service
from gmdash.ui.widgets import decide, tables
from gmdash.ui.widgets.answer import answer
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.controls import Controls
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.tables import View
from gmdash.wording import joined

BADGES = {
    HOLDS: ("green", "●"),
    FAILS: ("red", "✖"),
    NO_DIFFERENCE: ("violet", "▲"),
    OPEN: ("yellow", "■"),
}
DECIDE_HELP = "Take it to its next look. Stored runs are used first, and the rest show their cost."
CLOSE_HELP = "Go back to the atlas's seeds. The runs stay stored."
KEY = (
    f"A line is a measured 99% interval: :green[● holds], :red[✖ fails], :violet[▲ {NO_MORE}], "
    ":yellow[■ open]. :blue[◆] is the paper's figure. Where it gives none, the dotted line is our "
    "rule's, and green the side where the claim holds. The grey band is the margin. A point is a "
    "hundredth of a score."
)


def choose(controls: Controls) -> View:
    st.caption(
        "Claims are judged on the papers' own datasets and methods, so there is nothing to set "
        f"here.\n\n{THE_RULE}"
    )
    papers = verdicts.papers()
    return View(verdicts.tables(papers), partial(_view, controls.link, papers))


def _name(claim: Claim) -> str:
    """In the link."""
    return f"claim-{zlib.crc32(claim.published.encode()):08x}"


def _followed(own: Judged) -> Followed:
    if not decide.is_open(_name(own.claim)):
        return Followed(own)
    return follow(own, service.client().results, decide.most_seeds())


def _view(link: Link, papers: verdicts.Papers, label: str, results: Results) -> None:
    decide.publish_changes()
    judged = verdicts.judged(papers, results)
    followed = {own.claim.published: _followed(own) for each in judged.values() for own in each}
    for paper, claims in judged.items():
        judged[paper] = [followed[own.claim.published].judged for own in claims]

    def going_on(own: Judged, about: str) -> None:
        _going_on(link, label, followed[own.claim.published], about)

    answer(" ".join(f"{paper}: {tally(own)}." for paper, own in judged.items()))
    st.caption(KEY)
    for paper, claims in judged.items():
        with st.card(paper, key=f"claims-{paper[0]}"), st.container(gap="medium"):
            topics = groupby(claims, lambda own: own.claim.topic or own.claim.published)
            for index, (topic, own) in enumerate(topics):
                _topic(f"claim-{paper[0]}{index}", topic, list(own), going_on)
            with st.expander("The numbers"):
                rows = [{h: text for h, text in c.row().items() if h != "Rule"} for c in claims]
                st.table(rows, border="horizontal", hide_index=True)
    with st.container(horizontal=True):
        help = "One row per claim, with its rule."
        tables.download("CSV", "gmdash-claims.csv", lambda: to_csv(export.claim_rows(judged)), help)
        tables.download("LaTeX", "gmdash-claims.tex", lambda: export.claims_latex(judged), help)


def _going_on(link: Link, label: str, followed: Followed, about: str) -> None:
    """A look can take an hour, so each shows its cost and waits for a press."""
    judged, name = followed.judged, _name(followed.judged.claim)
    if not ((opened := decide.is_open(name)) or judged.outlook):
        return
    said = about + (judged.outlook or f"decided on {judged.seeds}")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"{said[0].upper()}{said[1:]}.", width="content")
        words, help = ("Close", CLOSE_HELP) if opened else ("Decide", DECIDE_HELP)
        if opened or next_look(judged, decide.most_seeds()):
            st.button(words, name, help, decide.set_open, (name, not opened))
    if followed.wanted:
        tables.offer_missing(
            link, label, name, followed.wanted, {}, f"up to {followed.seeds} seeds"
        )
        tables.why_missing(followed.wanted)
    elif opened and judged.outlook:
        st.caption(f"There is no further look within {decide.most_seeds()} seeds.")


def _topic(
    name: str, topic: str, claims: list[Judged], going_on: Callable[[Judged, str], None]
) -> None:
    badges = []
    for (verdict, said), count in Counter((c.finding.verdict, c.verdict) for c in claims).items():
        colour, sign = BADGES.get(verdict, ("gray", ""))
        share = f": {count} of {len(claims)}" * (len(claims) > 1)
        badges.append(f"**:{colour}[{sign} {said.capitalize()}]**{share}")
    words, plot = st.columns([2, 3])
    with words, st.container(gap="xxsmall"):
        st.markdown(topic)
        st.markdown("  \n".join(badges))
        for own in (own for own in claims if own.finding.comparisons):
            going_on(own, f"{own.finding.comparisons[0].label}: " * bool(claims[1:]))
        for coverage in dict.fromkeys(own.coverage for own in claims if own.coverage):
            rows = (row for c in claims if c.coverage == coverage for row in c.finding.comparisons)
            st.caption(f"{joined(row.label for row in rows)}: judged on only {coverage}.")
        if idle := unlearned_remark(claims):
            st.caption(idle, help=f"Such a run is {MEANING}. It counts in the means.")
        seeds = seed_counts(row.measured.count for c in claims for row in c.finding.comparisons)
        st.caption(f"Judged on {seeds}. " * bool(seeds) + claims[0].claim.rule)
    with plot:
        if shown := [own for own in claims if own.finding.comparisons]:
            chart(name, charts.forest(shown), topic, charts.height(shown))
