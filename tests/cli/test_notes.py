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
    ],
)
def test_a_sweep_notes_a_likely_mistake(cli, text, words):
    assert words in notes(cli, RULE + text)


def test_a_backtest_notes_a_likely_mistake(cli):
    assert "write 2%" in notes(cli, RULE + "stop_loss = 2", "backtest")
    assert "where size is -1," in notes(cli, RULE + "size = -1", "backtest")


def test_no_trade_at_all_is_noted(cli):
    never = "param n = 2..4\nlong = close < -n"
    assert "no combination closed a trade" in notes(cli, never)
    assert "no combination closed a trade" in notes(cli, never, "sweep", "--each")
    assert "made no trade" in notes(cli, never, "backtest", "-p", "n=2")
    assert not notes(cli, "long = close > 0", "backtest")


@pytest.mark.parametrize(
    "text",
    [
        "param fixed = 3",
        "param n = 1..3\nstop_loss = n / 100\nsize = 2\ntake_profit = 1",
        "param n = 0..3\nrequire n > 0\nstop_loss = n / 100",
        "param n = 1..3\nstop_loss = n * atr(14) / close",
    ],
)
def test_a_sound_strategy_gets_no_note(cli, text):
    assert not notes(cli, RULE + text)
