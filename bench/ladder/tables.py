"""The ladder's report as Markdown."""

from typing import Any

from bench.common.report import duration, figure, table, times
from bench.ladder.analyses import PROJECTED_GRIDS

Report = dict[str, Any]


def check(rung: dict[str, Any]) -> str:
    verdict = rung["verdict"]
    outcome = "passes" if verdict["passed"] else "**fails**"
    if rung["fp32"]:
        return (
            f"{outcome} parity: {verdict['total_trade_difference']:,} trades shifted in all; up to "
            f"{verdict['max_trade_difference']:,} and {verdict['max_pnl_difference']:.3g} points a length"
        )
    differ = f": {verdict['differing']} of {verdict['combinations']} differ" if verdict["differing"] else ""
    return f"{outcome} the gate{differ}"


def rungs(report: Report) -> str:
    rows = []
    for rung in report["rungs"]:
        timed, count = rung["timed_lengths"], report["combinations"]
        method = rung["method"] + (f"; scaled from {timed} of {count} lengths" if timed < count else "")
        ratios = [times(rung["speed_up"][over]) for over in ("M0", "M1", "M2")]
        rows.append([rung["name"], method, duration(rung["seconds"]), *ratios, check(rung)])
    return table(["Rung", "Method", "Time", "Over M0", "Over M1", "Over M2", "Check"], "llrrrrl", rows)


def fingerprints(report: Report) -> str:
    found = report["fingerprints"]
    return (
        f"Length 6 gives {found['first_pnl_pct']:.2f} over {found['first_trades']:,} trades, and all lengths "
        f"give {found['all_trades']:,} trades."
    )


def factors(report: Report) -> str:
    rows = [
        [name, times(each["engine"]), times(each["orchestration"])]
        for name, each in report["factors"].items()
    ]
    return table(["", "Engine: M0 to one thread", "Orchestration: one thread to all cores"], "lrr", rows)


def split(report: Report) -> str:
    rows, m2 = [], report["split"].get("M2")
    for name, each in report["split"].items():
        whole = sum(each.values())
        parts = [f"{duration(seconds)} ({seconds / whole:.1%})" for seconds in each.values()]
        gains = [m2["indicators"] / each["indicators"], sum(m2.values()) / whole] if m2 else [None, None]
        rows.append([name, *parts, *map(times, gains), times(whole / each["trades"])])
    header = ["Rung", "Indicators", "Trades", "Indicators over M2", "All over M2", "If indicators were free"]
    return table(header, "lrrrrr", rows)


def roofline(report: Report) -> str:
    peak, bandwidth = report["ceilings"]["gflop_per_s"], report["ceilings"]["gb_per_s"]
    rows = []
    for name, each in report["roofline"].items():
        least = max(each["gflop"] / peak, each["megabytes"] / 1000 / bandwidth)
        counts = f"{each['gflop']:.2f}", figure(each["megabytes"]), f"{each['flop_per_byte']:.2f}"
        rows.append([name, *counts, duration(least)])
    return (
        table(["Direct sums over", "GFLOP", "MB", "FLOP/byte", "Least time on one core"], "lrrrr", rows)
        + f"\n\nOne core's ceilings are {figure(peak)} GFLOP/s and {figure(bandwidth)} GB/s, which meet at "
        f"{figure(peak / bandwidth)} FLOP/byte."
    )


def projection(report: Report) -> str:
    rows = [[name, *map(duration, each.values())] for name, each in report["projection"].items()]
    return table(["Rung", *(f"{grid:,} backtests" for grid in PROJECTED_GRIDS)], "lrr", rows)


def markdown(report: Report) -> str:
    heading = f"{report['combinations']} lengths over {report['bars']:,} bars. {report['machine']}."
    parts = (rungs, fingerprints, factors, split, roofline, projection)
    return "\n\n".join([heading, *(part(report) for part in parts)])
