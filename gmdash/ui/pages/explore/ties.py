"""Explore's Decide buttons: one for the chosen point, and one for all ties."""

from collections.abc import Callable

from gmdash.studies.standings import SweepScores
from gmdash.studies.sweep_ties import along_axes, at_point
from gmdash.ui.widgets.decide import Offer, beside

POINT = "point"


def offers(scores: SweepScores) -> tuple[Offer, Offer]:
    """For the chosen point, and for all ties."""
    close, unclear = at_point(scores)
    point = Offer(POINT, close, "Decide here" if unclear else "Check a claim")
    ties = along_axes(scores)
    places = {own.where for own in ties}
    here = f"at {scores.sweep.where}"
    label = f"Decide {len(places)} ties" if len(places) > 1 else "Decide the tie"
    return point, Offer("ties", ties if places != {here} else [], label)


def decided_answer(
    scores: SweepScores, running: bool, write: Callable[[SweepScores, bool], None]
) -> SweepScores:
    """Has the answer written, beside the buttons. Returns the scores with what they decided."""
    point, everywhere = offers(scores)
    if outcomes := [*everywhere.outcomes, *point.outcomes]:
        scores = SweepScores(scores.sweep, scores.results, outcomes)
    with beside(point, everywhere):
        write(scores, running)
    return scores
