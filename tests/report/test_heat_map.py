"""The heat map, its sliders and its colours."""

import itertools
import re

import pytest
from report_pages import INPUTS, KINDS, number


@pytest.mark.parametrize(("across", "up"), [("fast", "slow"), ("slow", "fast"), ("stop", "slow")])
def test_the_heat_map_shows_the_sweeps_numbers_on_any_axes(reports, across, up):
    rows = reports.open("sweep", *INPUTS)
    reports.page.select_option("#heat-x", across)
    reports.page.select_option("#heat-y", up)
    reports.page.select_option("#heat-metric", "max_drawdown_pct")
    cells = sorted({(float(row[up]), float(row[across])) for row in rows})
    assert reports.count(".cell") == len(cells)
    for fold, merge in ("best", min), ("mean", lambda scores: sum(scores) / len(scores)):
        reports.page.select_option("#heat-fold", fold)
        for index in (1, len(cells) - 2):
            y, x = cells[index]
            inside = [row for row in rows if (float(row[up]), float(row[across])) == (y, x)]
            *place, score = reports.tip(".cell", index)
            assert place == [f"{across} = {x:g}", f"{up} = {y:g}"]
            assert merge([float(row["max_drawdown_pct"]) for row in inside]) == number(score.split()[1])


@pytest.mark.parametrize(("kind", "table"), [("sweep", "#best"), ("walkforward", "#folds")])
def test_a_parameter_that_is_off_says_so(reports, kind, table):
    # Each entry is stopped at once, so only those without a stop can win.
    strategy = "param stop_loss = [off, 0.001%, 0.002%]\nlong = close > 0\nfee = 5%"
    (reports.folder / "cross.strategy").write_text(strategy)
    reports.open(kind, *INPUTS, *KINDS[kind], "--sort", "exposure_pct")
    assert reports.column(table, "stop_loss")[0] == "off"
    assert reports.tip(".cell", 2)[0] == "stop_loss = off"
    cell, dot = (reports.page.locator(part).last.bounding_box() for part in (".cell", ".chosen"))
    assert cell["x"] < dot["x"] + dot["width"] / 2 < cell["x"] + cell["width"]


def test_each_other_parameter_has_a_slider_that_shows_its_own_rows(reports):
    strategy = reports.folder / "cross.strategy"
    strategy.write_text(strategy.read_text() + "param take_profit = [3%, 6%, off]\n")
    rows = reports.open("sweep", *INPUTS)
    sliders = reports.page.locator("#heat-sliders label:visible")
    assert sliders.locator("span").all_inner_texts() == ["stop", "take_profit"]
    best = max(rows, key=lambda row: float(row["sharpe"]))
    stops, targets = [None, "0.02", "0.05"], [None, "0.03", "0.06", "off"]
    for stop, target in itertools.product(stops, targets):
        sliders.locator("input").first.fill(str(stops.index(stop)))
        sliders.locator("input").last.fill(str(targets.index(target)))
        assert sliders.locator("output").all_inner_texts() == [stop or "all", target or "all"]
        kept = [
            row
            for row in rows
            if stop in (None, row["stop"]) and target in (None, row["take_profit"].replace("inf", "off"))
        ]
        inside = [float(row["sharpe"]) for row in kept if (row["fast"], row["slow"]) == ("4", "30")]
        *place, score = reports.tip(".cell", 7)
        assert place == ["fast = 4", "slow = 30"] and max(inside) == number(score.split()[1])
        assert reports.count(".chosen") == (best in kept)
    reports.page.select_option("#heat-x", "stop")
    assert sliders.locator("span").all_inner_texts() == ["fast", "take_profit"]


@pytest.mark.parametrize(("metric", "neutral"), [("return_pct", 0), ("profit_factor", 1)])
def test_colours_are_centred_on_breaking_even(reports, metric, neutral):
    rows = reports.open("sweep", *INPUTS, "-p", "stop=5%", "-p", "fast=2..9")
    reports.page.select_option("#heat-metric", metric)
    rows.sort(key=lambda row: (int(row["slow"]), int(row["fast"])))
    scores = [float(row[metric]) - neutral for row in rows]
    assert min(scores) < 0 < max(scores)
    fills = reports.page.locator(".cell").evaluate_all("cells => cells.map(cell => cell.style.fill)")
    for score, fill in zip(scores, fills, strict=True):
        colour, percent = re.search(r"--(\w+)-fill\) ([\d.e-]+)%", fill).groups()
        share = float(percent) / (100 if colour == "win" else -100)
        assert share == pytest.approx(score / max(map(abs, scores)), abs=1e-4)
    low, middle, high = map(float, reports.page.locator("text.legend").all_text_contents())
    assert middle == neutral and low == pytest.approx(max(2 - high, 0) if neutral else -high, abs=0.011)
