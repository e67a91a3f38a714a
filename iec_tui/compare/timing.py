"""When a group occurs, in a table that has a time."""

from iec_tui.compare.differences import NumberDifference
from iec_tui.compare.ranking import Ranking
from iec_tui.display import percent


def time_of(ranking: Ranking) -> NumberDifference | None:
    """The difference in the table's time: of several, the one that tells most, and a date before a time of day."""
    times = [
        difference
        for difference in ranking.differences
        if difference.variable.kind == "time" and isinstance(difference, NumberDifference) and all(difference.observed)
    ]
    return min(times, key=lambda difference: difference.variable.form != "time", default=None)


def when(ranking: Ranking) -> str:
    """As in "71% in 2024-03-02 to 2024-04-10, against 5%". Empty if the table has no time."""
    if (difference := time_of(ranking)) is None:
        return ""
    if not (stretches := difference.stretches):
        return "throughout"
    own, others = sum(stretch.share for stretch in stretches), sum(stretch.share_other for stretch in stretches)
    spans = " and ".join(map(difference.span, stretches))
    return f"{percent(round(own, 9))} of its rows are in {spans}, against {percent(round(others, 9))} of the others"
