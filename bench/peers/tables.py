"""The race's results as Markdown."""

from collections.abc import Sequence

from bench.common.report import duration, figure, table, times
from bench.peers.entrants import OURS
from bench.peers.race import Absence, Timing
from bench.peers.targets import Target
from hullspeed import Comparison


def exactness(verdict: Comparison) -> str:
    if verdict.passed:
        return "exact"
    return f"{verdict.failing:,} differ, by up to {figure(verdict.max_pnl_difference)} points"


def results(timings: Sequence[Timing]) -> str:
    """The timings on one set of bars."""
    ours = {each.workload: each.rate for each in timings if each.entrant == OURS.name and each.verdict.passed}
    rows = []
    for each in timings:
        sampled = each.timed_combinations < each.combinations
        is_rival = each.one_core and each.entrant != OURS.name and each.workload in ours
        rows.append(
            [
                f"`{each.workload}`" if each.entrant == OURS.name else "",
                each.entrant,
                f"{each.timed_combinations:,}" + (f" of {each.combinations:,}" if sampled else ""),
                duration(each.seconds),
                figure(each.rate),
                times(ours[each.workload] / each.rate) if is_rival else "",
                "" if each.peak_megabytes is None else figure(each.peak_megabytes),
                exactness(each.verdict),
            ]
        )
    header = [
        "Workload",
        "Entrant",
        "Combinations",
        "Time",
        "A second",
        "hullspeed's lead",
        "Peak MB",
        "Trades",
    ]
    return f"On {timings[0].bars:,} {timings[0].data}:\n\n" + table(header, "llrrrrrl", rows)


def absences(absent: Sequence[Absence]) -> str:
    return "\n".join(f"- {each.entrant} was not timed: {each.reason}." for each in dict.fromkeys(absent))


def closing(targets: Sequence[Target]) -> str:
    rows = [
        [
            f"`{each.workload}`",
            each.against,
            times(each.ratio),
            f"{'at most ' if each.at_most else ''}{each.must_reach}x",
            f"{each.aim}x",
            "yes" if each.met else "**no**",
        ]
        for each in targets
    ]
    return table(["Workload", "Against", "Measured", "Target", "Aim", "Target met"], "llrrrl", rows)
