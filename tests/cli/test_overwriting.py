"""No output may change a file that the command reads."""

import pytest

BACKTEST = ("backtest", "-p", "fast=2", "-p", "slow=9")
WALK = ("walkforward", "--train", 200, "--test", 100)


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        ("sweep", "-o"),
        ("sweep", "--checkpoint"),
        ("sweep", "--report"),
        ("sweep", "--each", "--ranking"),
        ("search", "--budget", 5, "-o"),
        (*BACKTEST, "--trades"),
        (*BACKTEST, "--series"),
        (*WALK, "--equity"),
    ],
)
def test_the_file_behind_standard_input_is_safe(cli, command):
    before = contents(cli.folder)
    with open(cli.folder / "bars.csv") as prices:
        assert "would replace" in cli.refusal(*command, "bars.csv", "cross.strategy", "-", stdin=prices)
    assert contents(cli.folder) == before


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
@pytest.mark.parametrize("target", ["bars.csv", "cross.strategy"])
def test_a_link_to_an_input_is_refused(cli, link, target):
    getattr(cli.folder / "link.csv", link)(cli.folder / target)
    before = contents(cli.folder)
    assert "would replace" in cli.refusal("sweep", "cross.strategy", "bars.csv", "-o", "link.csv")
    assert contents(cli.folder) == before


@pytest.mark.parametrize("command", ["sweep cross.strategy", "verify cross.strategy", "inspect"])
def test_results_are_not_appended_to_the_prices(cli, command):
    before = contents(cli.folder)
    with open(cli.folder / "bars.csv", "a") as prices:
        assert "standard output leads to" in cli.refusal(*command.split(), "bars.csv", stdout=prices)
    assert contents(cli.folder) == before


def test_an_input_is_not_taken_for_a_partial_file(cli):
    (cli.folder / "bars.csv").rename(cli.folder / ".rows.csv.partial")
    before = contents(cli.folder)
    assert "would replace" in cli.refusal("sweep", "cross.strategy", ".rows.csv.partial", "-o", "rows.csv")
    assert contents(cli.folder) == before


def test_standard_input_may_lead_to_another_file(cli):
    (cli.folder / "rows.csv").write_text("old")
    with open(cli.folder / "bars.csv") as prices:
        cli("sweep", "cross.strategy", "-", "-o", "rows.csv", stdin=prices)
    assert len(cli.read("rows.csv")) == 12
