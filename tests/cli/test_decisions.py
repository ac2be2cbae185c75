"""Choosing, --overfit, --each, search and walkforward. Their arithmetic is tested in tests/study."""

import math
import shutil

import pytest

SWEEP = ("sweep", "cross.strategy", "bars.csv")
WALK = ("walkforward", "cross.strategy", "bars.csv", "--train", "8d", "--test", "4d")
SEARCH = ("search", "cross.strategy", "bars.csv", "-p", "fast=2..40", "-p", "slow=3..90", "--budget", 60)


def best_of(rows, metric="sharpe"):
    return max(rows, key=lambda row: float(row[metric]))


def test_min_trades_binds_the_choice_and_the_ranking_but_not_the_full_grid(cli):
    rows = cli.rows(*SWEEP)
    least = int(best_of(rows)["trades"]) + 1
    enough = [row for row in rows if int(row["trades"]) >= least]
    best = best_of(enough)
    assert cli.rows(*SWEEP, "--min-trades", least) == rows
    assert cli.rows(*SWEEP, "--min-trades", least, "--top", 1) == [best]
    assert f"Chose fast={best['fast']}, slow={best['slow']} " in cli(*SWEEP, "--min-trades", least).stderr
    assert "Nothing was chosen" in cli(*SWEEP, "--min-trades", 9999, "--overfit", "--format", "table").stdout


def test_a_choice_on_the_edge_gets_a_warning(cli):
    assert "grid's edge in fast." in cli(*SWEEP, "-p", "fast=2..3", "-p", "slow=9").stderr
    assert "edge" not in cli(*SWEEP, "-p", "fast=2", "-p", "slow=9").stderr


def test_the_verdict_stays_out_of_piped_rows(cli):
    cli("synth", "--bars", 400, "--interval", "1d", "--volatility", "1%", "-o", "bars.csv")
    piped = cli(*SWEEP, "--overfit", "--pick", "plateau")
    assert piped.stdout == cli(*SWEEP).stdout
    told = cli(*SWEEP, "--overfit", "--pick", "plateau", "-o", "rows.csv").stdout
    for words in ("best plateau", "Probabilistic", "Deflated", "12,870", "independent", "one bar later"):
        assert words in " ".join(told.split())
        assert words in " ".join(piped.stderr.split())


def test_a_walk_forward_can_be_redone_by_hand(cli):
    folds = cli.rows(*WALK, "--sort", "pnl_pct", "--summary", "all.csv", "--equity", "equity.csv")
    trades = cli.rows(*WALK, "--sort", "pnl_pct", "--trades", "-")
    assert len(folds) == 5
    for fold in folds:
        best = best_of(cli.rows(*SWEEP, "--from", fold["train_from"], "--to", fold["train_to"]), "pnl_pct")
        assert (fold["fast"], fold["slow"]) == (best["fast"], best["slow"])
        assert fold["train_pnl_pct"] == best["pnl_pct"]
        chosen = ("-p", f"fast={fold['fast']}", "-p", f"slow={fold['slow']}")
        (tested,) = cli.rows(*SWEEP, *chosen, "--from", fold["test_from"], "--to", fold["test_to"])
        assert float(fold["test_return_pct"]) == pytest.approx(float(tested["return_pct"]))
    growth = math.prod(1 + float(trade["pnl_pct"]) / 100 for trade in trades)
    assert float(cli.read("equity.csv")[-1]["equity"]) == pytest.approx(growth)
    assert float(cli.read("all.csv")[0]["return_pct"]) == pytest.approx(100 * (growth - 1))
    assert {fold["train_from"] for fold in cli.rows(*WALK, "--anchored")} == {"2024-01-01T00:00:00Z"}


@pytest.mark.parametrize("fill", ["close", "next_open"])
@pytest.mark.parametrize(("rule", "side"), [("long", 1), ("short", -1)])
def test_a_position_open_at_a_folds_end_pays_to_leave(cli, rule, side, fill):
    costs = "fee = 1%\ncommission = 0.2%\nslippage = 0.3%\nsize = share"
    (cli.folder / "hold.strategy").write_text(f"{rule} = close > 0\nfill = {fill}\n{costs}\n")
    shares = [(bar + 1) / 10 for bar in range(8)]
    (cli.folder / "flat.csv").write_text("open,close,share\n" + "".join(f"100,100,{x}\n" for x in shares))
    walk = ("walkforward", "hold.strategy", "flat.csv", "--train", 2, "--test", 2)
    files = ("--summary", "all.csv", "--trades", "trades.csv")
    folds = cli.rows(*walk, "--metrics", "return_pct,pnl_pct,trades", *files)

    ratio = (1 - side * 0.003) / (1 + side * 0.003)
    net = side * (ratio - 1) - 0.01 - 0.002 * (1 + ratio)
    growth = math.prod(1 + share / 1.002 * net for share in shares[2::2])
    (summary,) = cli.read("all.csv")
    assert float(summary["return_pct"]) == pytest.approx(100 * (growth - 1))
    assert float(summary["pnl_pct"]) == pytest.approx(300 * net)
    assert [trade["reason"] for trade in cli.read("trades.csv")] == ["span_end"] * 3
    assert [fold["test_trades"] for fold in folds] == ["0"] * 3


def test_a_plateau_is_no_poor_corner_beside_a_good_row(cli):
    # Each n holds for one bar, and earns 0%, 9%, -2%, 1% and 1%. The first has the best mean.
    closes = (100, 100, 109, 106.82, 107.8882, 108.967082)
    (cli.folder / "steps.csv").write_text("close,at\n" + "".join(f"{x},{i}\n" for i, x in enumerate(closes)))
    (cli.folder / "once.strategy").write_text("param n = 0..4\nlong = at == n\nfill = close\n")
    told = cli("sweep", "once.strategy", "steps.csv", "--metrics", "pnl_pct", "--pick", "plateau").stderr
    assert "Chose n=1 " in told


@pytest.mark.parametrize("method", ["sobol", "random", "descent"])
def test_a_search_gives_the_sweeps_rows_best_first(cli, method):
    rows = cli.rows(*SEARCH, "--method", method, "--threads", 1)
    assert rows == cli.rows(*SEARCH, "--method", method, "--threads", 3)
    assert rows != cli.rows(*SEARCH, "--method", method, "--seed", 2)
    assert len(rows) == 60
    assert rows[0] == best_of(rows)
    assert cli.rows(*SWEEP, "-p", f"fast={rows[0]['fast']}", "-p", f"slow={rows[0]['slow']}") == rows[:1]


def test_each_file_is_a_symbol(cli):
    cli("synth", "--bars", 500, "--interval", "1h", "--seed", 2, "-o", "ETH.csv")
    rows = cli.rows(*SWEEP, "ETH.csv", "--each", "--ranking", "ranking.csv")
    first, second = cli.rows(*SWEEP), cli.rows("sweep", "cross.strategy", "ETH.csv")
    assert rows == [{"symbol": "bars", **row} for row in first] + [{"symbol": "ETH", **row} for row in second]
    means = [(float(a["sharpe"]) + float(b["sharpe"])) / 2 for a, b in zip(first, second, strict=True)]
    assert [float(row["mean_sharpe"]) for row in cli.read("ranking.csv")] == sorted(means, reverse=True)


def test_a_symbol_is_no_formula(cli):
    shutil.copy(cli.folder / "bars.csv", cli.folder / "=1+1.csv")
    symbol = cli.rows("sweep", "cross.strategy", "=1+1.csv", "--each")[0]["symbol"]
    assert symbol.endswith("=1+1")
    assert not symbol.startswith("=")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ((*SWEEP, "--each", "--overfit"), "without --each"),
        ((*SWEEP, "--each", "--checkpoint", "saved.db"), "one symbol"),
        ((*SWEEP, "missing.csv", "--each", "-o", "rows.csv"), "missing.csv"),
        ((*SWEEP, "--ranking", "ranking.csv"), "needs --each"),
        ((*SWEEP, "--shard", "1/2", "--pick", "plateau"), "whole grid"),
        ((*SWEEP, "--report", "prices.csv"), ".html"),
        ((*SWEEP, "--report", "no/such/folder.html"), "folder.html"),
        ((*WALK[:3], "--test", "4d"), "--train"),
        ((*WALK[:3], "--train", "6m", "--test", "1m", "--report", "page.html"), "m is minutes"),
        ((*SEARCH, "--method", "annealing"), "descent"),
    ],
)
def test_refusals_give_advice_and_leave_no_file(cli, arguments, advice):
    before = set(cli.folder.iterdir())
    assert advice in cli.refusal(*arguments)
    assert set(cli.folder.iterdir()) == before


@pytest.mark.parametrize(
    ("command", "rows"),
    [
        (("sweep", "--pick", "plateau", "--overfit", "--report", "r.html", "--checkpoint", "saved.db"), 1),
        (("sweep", "--each", "--pick", "plateau", "--ranking", "ranking.csv"), 1),
        (("search", "--budget", 5, "--overfit", "--report", "r.html"), 1),
        (("walkforward", "--train", 200, "--test", 200, "--report", "r.html"), 2),
        (("backtest", "--report", "r.html"), 1),
    ],
)
def test_a_strategy_needs_no_parameters(cli, command, rows):
    (cli.folder / "fixed.strategy").write_text("long = close > sma(close, 5)")
    assert len(cli.rows(*command, "fixed.strategy", "bars.csv")) == rows
