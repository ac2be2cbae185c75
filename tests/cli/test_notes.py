"""Strategies that run, but probably not as meant, get a note."""

import pytest

RULE = "long = close > sma(close, 5)\n"


def notes(cli, text, command="sweep", *options):
    (cli.folder / "noted.strategy").write_text(text)
    said = cli(command, "noted.strategy", "bars.csv", *options).stderr
    return "\n".join(line for line in said.splitlines() if line.startswith("note:"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("param n = 2..4\nunread = sma(close, n)", "'n' is swept, but no rule"),
        ("param stop_loss = [1%, 0]", "where stop_loss is 0, every entry is skipped"),
        ("param a = [2, 1]\nparam b = [0, 2]\nsize = a - b", "where size is 0,"),
        ("param n = [0.5, 2]\ntrailing_stop = n", "trailing_stop of 2 is 200%"),
        ("exit short when close > open", "'exit short' never acts, as nothing enters short"),
        ("leverage = 3", "nothing uses 'leverage'. The setting is 'account.leverage'"),
        ("cost_funding = 0.01%", "The setting is 'cost.funding'"),
        ("cost.borrow = 5", "a cost.borrow of 5 is 500%"),
        ("add long when entries < 2, size = 50", "a size of 50 is 5000%"),
        ("add short, units = 1", "'add short' never acts"),
        ("exit long, stop = 2%", "the stop of 'exit long' is the price 0.02"),
        ("param a = [900, 0.1]\nexit long, limit = a", "the limit of 'exit long' is the price 0.1"),
    ],
)
def test_a_sweep_notes_a_likely_mistake(cli, text, words):
    assert words in notes(cli, RULE + text)


def test_a_backtest_notes_a_likely_mistake(cli):
    assert "write 2%" in notes(cli, RULE + "stop_loss = 2", "backtest")
    assert "where size is -1," in notes(cli, RULE + "size = -1", "backtest")


def test_a_size_setting_that_no_entry_takes_is_noted(cli):
    sized = "enter long, units = 1\nexit long when bars_held > 2\nsize = 0"
    assert notes(cli, sized).startswith("note: the setting 'size' changes nothing")
    assert "skipped" not in notes(cli, sized)
    assert "where size is 0" in notes(cli, sized + "\nadd long when entries < 2")
    assert not notes(cli, "enter long, size = size / 2\nexit long when bars_held > 2\nsize = 0.4")


def test_dropped_orders_are_noted(cli):
    small = "enter long when hour == 0 and day_number == 19725, units = 0.5\nmarket.lot = 1"
    said = notes(cli, small, "backtest")
    assert "1 order came to 0 units and was dropped" in said
    assert "Give its orders' conditions and prices names" in said
    assert not notes(cli, small, "backtest", "--set", "market.lot=none")


def test_no_trade_at_all_is_noted(cli):
    never = "param n = 2..4\nlong = close < -n"
    assert "no combination closed a trade" in notes(cli, never)
    assert "no combination closed a trade" in notes(cli, never, "sweep", "--each")
    assert "made no trade" in notes(cli, never, "backtest", "-p", "n=2")
    assert not notes(cli, "long = close > 0", "backtest")


@pytest.mark.parametrize(
    "text",
    [
        "param fixed = 3\nmax_bars = fixed",
        "param n = 1..3\nstop_loss = n / 100\nsize = 2\ntake_profit = 1",
        "param n = 0..3\nrequire n > 0\nstop_loss = n / 100",
        "param n = 1..3\nstop_loss = n * atr(14) / close",
        "param n = 1..3\nstate m = (m[1] else n) + 1\nexit long, limit = entry_price + m",
        "exit long, limit = 31000, stop = 0",
        "enter short when close < low[1]\nexit short when bars_held > 2",
    ],
)
def test_a_sound_strategy_gets_no_note(cli, text):
    assert not notes(cli, RULE + text)


def test_a_table_explains_a_loss_that_has_a_positive_pnl(cli):
    (cli.folder / "few.csv").write_text("close\n100\n100\n110\n95\n95\n")
    rules = "enter long when closed_trades == 0\nexit long when close > 100, part = 10%\n"
    (cli.folder / "parts.strategy").write_text(rules + "exit long when close < 100\nfill = close")
    study = ("backtest", "parts.strategy", "few.csv", "--format", "table")
    assert "return_pct is what the account made" in cli(*study).stdout
    assert "what the account made" not in cli(*study, "--to", 3).stdout
