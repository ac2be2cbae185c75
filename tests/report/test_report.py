"""The page as a whole, in headless Chromium."""

import os
import subprocess

import pytest
from report_pages import INPUTS, KINDS, ONE, PROGRAM, STRATEGY, number


def test_a_sweep_shows_its_best_rows_its_winner_and_a_verdict(reports):
    rows = reports.open("sweep", *INPUTS, "--sort", "sharpe")
    assert reports.column("#best", "slow") == [row["slow"] for row in rows[:15]]
    assert float(rows[0]["return_pct"]) == reports.tile("return_pct")
    reports.page.click("#all-bars")
    assert reports.count("#price .trade:not(.open)") == int(rows[0]["trades"]) > 0
    assert reports.count("#equity .line") == reports.count("#drawdown .line") == 2
    assert "Deflated Sharpe ratio" in reports.page.inner_text("#findings")
    assert not reports.page.is_visible("#folds")


def test_the_equity_reads_in_percent_and_money_and_zooms(reports):
    (row,) = reports.open("backtest", *INPUTS, *ONE, "--set", "account.cash=5000")
    assert not reports.page.is_visible("#heat")
    box, mouse = reports.page.locator("#equity").bounding_box(), reports.page.mouse

    def first_date():
        mouse.move(box["x"] + 2, box["y"] + 50)
        return reports.page.inner_text("#tip").split()[0]

    mouse.move(box["x"] + box["width"] - 2, box["y"] + 50)
    percent, money = reports.page.inner_text("#tip").split()[-2:]
    assert float(row["return_pct"]) == number(percent.rstrip("%,"))
    assert 5000 + 50 * float(row["return_pct"]) == pytest.approx(float(money.replace(",", "")), abs=0.011)
    mouse.down()
    mouse.move(box["x"] + box["width"] / 2, box["y"] + 50)
    mouse.up()
    assert first_date() > "2024-08"
    reports.page.dblclick("#equity")
    assert first_date() == "2024-01-01"
    reports.page.select_option("#growth-unit", "money")
    assert "5,000" in reports.page.locator("#equity text").all_text_contents()


def test_a_walk_forward_shows_its_folds(reports):
    folds = reports.open("walkforward", *INPUTS, *KINDS["walkforward"], "--trades", "trades.csv")
    assert reports.column("#folds", "test_from") == [fold["test_from"][:10] for fold in folds]
    assert reports.column("#folds", "stop") == [fold["stop"] for fold in folds]
    assert reports.count(".chosen") == len(folds) == 4
    assert reports.count("#equity .band") == 2
    assert reports.tile("trades") == len((reports.folder / "trades.csv").read_text().splitlines()) - 1
    assert "had not seen" in reports.page.inner_text("#headline")


@pytest.mark.parametrize("kind", KINDS)
def test_the_users_text_stays_text_and_the_command_reproduces_the_page(reports, kind):
    hostile = "</script><!--<script>alert(1)</script> %DATA% &amp;"
    strategy, data = "<script>", "<img src=x onerror=alert(1)> it's.csv"
    header, *lines = (reports.folder / "bars.csv").read_text().splitlines()
    (reports.folder / data).write_text("\n".join([f"{header},<script>", *(f"{line},1" for line in lines)]))
    (reports.folder / strategy).write_text(f"# {hostile}\n{STRATEGY}")
    reports.open(kind, strategy, data, *KINDS[kind], "--timezone", "Asia/Tokyo")
    assert reports.page.inner_text("h1") == strategy
    assert reports.page.inner_text("#subtitle").startswith(data)
    assert hostile in reports.page.inner_text("#strategy")
    assert (reports.count("script"), reports.count("img")) == (2, 0)

    page = reports.folder / "report.html"
    first = page.read_bytes()
    page.unlink()
    path = {"PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
    command = reports.page.inner_text("#command")
    subprocess.run(command, shell=True, cwd=reports.folder, env=os.environ | path, check=True)
    assert page.read_bytes() == first


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_leads_with_figures_from_equity(reports, kind):
    sized = (kind, *INPUTS, *KINDS[kind], "--set", "size=10%")
    reports.open(*sized, "--metrics", "pnl_pct,profit_factor")
    names = reports.page.locator("#tiles dt").all_inner_texts()
    assert names[:5] == ["return_pct", "net_profit", "max_drawdown_pct", "sharpe", "profit_factor_money"]
    assert reports.page.inner_text("#tiles").count("ignores size") == 2
    if kind == "backtest":
        (row,) = reports.run(*sized, "--metrics", "net_profit")
        assert float(row["net_profit"]) == reports.tile("net_profit")


@pytest.mark.parametrize("kind", KINDS)
def test_overrides_and_dropped_orders_are_shown(reports, kind):
    reports.open(kind, *INPUTS, *KINDS[kind])
    assert not reports.page.is_visible("#overrides")
    assert "0 units" not in reports.page.inner_text("#warnings")
    settings = ("--set", "size=if(weekday < 3, 1, 1%)", "--set", "market.lot=0.1")
    reports.open(kind, *INPUTS, *KINDS[kind], *settings)
    lines = reports.page.inner_text("#overrides").splitlines()
    assert lines[1:] == ["market.lot = 0.1", "size = if(weekday < 3, 1, 1%)"]
    assert "--set 'size=if(weekday < 3, 1, 1%)'" in reports.page.inner_text("#command")
    assert "came to 0 units" in reports.page.inner_text("#warnings")


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        (b"</script><img src=x onerror=alert(1)>", "</script><img src=x onerror=alert(1)>"),
        (b"caf\xe9", "caf\ufffd"),
        (("a" + "\u00e9" * 5000).encode(), "a" + "\u00e9" * 29 + "\u2026"),
    ],
    ids=["markup", "not UTF-8", "long"],
)
def test_a_label_stays_text(reports, label, shown):
    orders = b'enter long when closed_trades == 0, units = 2\nexit long when bars_held > 99, label = "%s"'
    (reports.folder / "cross.strategy").write_bytes(orders % label)
    reports.open("backtest", *INPUTS)
    entry, leaving = reports.tip(".trade circle", 0)
    assert entry.startswith("long 2 units")
    assert leaving.endswith(f"%, {shown}")
    assert (reports.count("script"), reports.count("img")) == (2, 0)


@pytest.mark.parametrize(
    ("strategy", "prices", "cells"),
    [
        ("param n = 2..300\nlong = close > sma(close, n)", None, 100),
        ("param n = 2..5\nlong = close < 0", None, 0),
        ("short = close > 0\nfill = close", "close\n1\n5\n2\n", 0),
        ("long = close > 0\nfill = close", "close\n7\n", 0),
        ("param n = 1..2\nlong = close > close[n]\nfill = close", "close\n1e-9\n2e-9\n1e9\n3e12\n", 2),
    ],
    ids=["one long axis", "no trades", "ruin without times", "one bar", "extreme prices"],
)
def test_odd_studies_still_draw(reports, strategy, prices, cells):
    (reports.folder / "cross.strategy").write_text(strategy)
    if prices:
        (reports.folder / "bars.csv").write_text(prices)
    reports.open("sweep", *INPUTS, "--sort", "sharpe" if prices is None else "return_pct")
    assert reports.count(".cell") == cells
    assert reports.page.is_visible("#equity") != ("Nothing was chosen" in reports.page.inner_text("#choice"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_portfolio_shows_its_symbols_and_positions(reports, kind):
    reports.run("synth", "--symbols", "40", "--bars", "600", "-o", "many.csv")
    many = reports.folder / "many.csv"
    many.write_text(many.read_text().replace("S001", "<img src=x>"))
    reports.open(kind, "cross.strategy", "many.csv", "--portfolio", "--benchmark", "S002", *KINDS[kind])
    assert reports.count("#by-symbol .bars div") == 30 and reports.count("#positions .line") == 1
    assert reports.page.inner_text("#hold-key") == "S002" and reports.page.is_visible("#trading")
    assert reports.count("img") == 0 and not reports.faults


OVERLAPPING_LABELS = """() => [...document.querySelectorAll("svg[role]")].flatMap((svg) => {
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text:not(.rank)")]
    .map((text) => [text.textContent, text.getBoundingClientRect()]);
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  const isCut = (box) => box.left < frame.left - 1 || box.right > frame.right + 1;
  return labels
    .filter(([, box], i) => isCut(box) || labels.slice(i + 1).some(([, other]) => meet(box, other)))
    .map(([text]) => `${svg.id}: ${text}`);
})"""


@pytest.mark.parametrize("width", [1366, 375], ids=["laptop", "phone"])
@pytest.mark.parametrize("kind", ["sweep", "walkforward"])
def test_it_fits_the_screen_with_readable_labels(reports, kind, width):
    reports.run("synth", "--bars", "15000", "--interval", "1h", "--volatility", "0.5%", "-o", "bars.csv")
    reports.page.set_viewport_size({"width": width, "height": 740})
    reports.open(kind, *INPUTS, *KINDS[kind], "-p", "fast=2..40", "-p", "stop=0.125%..5% step 0.125%")
    for across in "fast", "stop":
        reports.page.select_option("#heat-x", across)
        assert reports.page.evaluate("document.documentElement.scrollWidth") == width
        assert reports.page.evaluate(OVERLAPPING_LABELS) == []
        assert reports.count("#heat-map .tick") >= 8
    groups = [f"by-{grouping}" for grouping in ("side", "reason", "weekday", "hour")]
    for part in "heat", "growth", "trades", "calendar", "risk", "drawdowns", "rolling", "mae", "mfe", *groups:
        assert reports.page.locator(f"#{part}").bounding_box()["width"] > min(0.85 * width, 330), part
    reports.page.locator("#trades tbody tr").nth(30).click()
    chart = reports.page.locator("#price").bounding_box()
    assert chart["y"] >= -1 and chart["y"] + chart["height"] <= 741


def test_the_tables_of_trades_end_at_ruin(reports):
    reports.open("backtest", *INPUTS, *ONE, "--set", "size=5000%", "--set", "stop_loss=none")
    sides = reports.rows("#by-side")
    assert reports.tile("trades").expected > sum(int(side["Trades"]) for side in sides) > 0
    assert sum(float(side["Profit"].replace(",", "")) for side in sides) <= -10_000
    assert "lost everything" in reports.page.inner_text("#group-note")


def test_a_walk_that_never_trades_keeps_its_cash_and_advises_nothing(reports):
    reports.open(
        "walkforward", *INPUTS, *KINDS["walkforward"], "--min-trades", "999", "--set", "account.cash=500"
    )
    assert {"": "Equity, from 500", "Strategy": "500.00"}.items() <= reports.rows("#risk")[1].items()
    assert "To trade now: nothing" in reports.page.inner_text("#choice")


def test_a_walk_that_fails_warns_of_its_latest_choice(reports):
    reports.open("walkforward", *INPUTS, *KINDS["walkforward"], "--set", "commission=1%")
    assert "does not show that such a choice is worth trading" in reports.page.inner_text("#choice")


def test_a_portfolio_without_trades_draws_a_symbol_that_has_bars(reports):
    reports.run("synth", "--symbols", "2", "--bars", "100", "-o", "many.csv")
    many = reports.folder / "many.csv"
    header, *rows = many.read_text().splitlines()
    many.write_text("\n".join([header, *rows[80:]]))
    (reports.folder / "cross.strategy").write_text("long = close < 0")
    reports.open("backtest", "cross.strategy", "many.csv", "--portfolio", "--to", "2015-02-01")
    assert len(reports.candles()) == 31
