"""What a newcomer meets first: the demo, `new`, the examples in the help, and a planted edge."""

import os
import shlex
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = sorted([*(ROOT / "examples").glob("*.strategy"), *(ROOT / "examples").glob("*.pine")])


def test_the_demo_tells_a_planted_edge_from_noise(cli):
    (cli.folder / "hullspeed").symlink_to(cli.program)
    done = subprocess.run(
        ["scripts/demo.sh", cli.folder], cwd=ROOT, capture_output=True, text=True, check=True
    )
    columns = done.stdout.splitlines()[3:-4]
    edge, noise = (
        " ".join(" ".join(line[part] for line in columns).split()) for part in (slice(40), slice(40, None))
    )
    assert "looks like more than luck" in edge and "The choices held up" in edge
    assert "Return +" in noise and "likely luck" in noise and "held up" not in noise
    assert "\n".join(columns).strip() in (ROOT / "README.md").read_text()
    assert max(map(len, columns)) <= 80 and not done.stderr
    assert all((cli.folder / "demo" / f"{name}.html").exists() for name in ("edge", "noise"))


@pytest.mark.parametrize("status", [0, 3])
def test_a_build_is_quiet_unless_it_fails(tmp_path, status):
    build = f"echo '[1/2] Building a.o'; echo 'a.cpp: some message' >&2; exit {status}"
    line = [ROOT / "scripts" / "with_progress.sh", tmp_path / "logs" / "build.log", "sh", "-c", build]
    done = subprocess.run(line, capture_output=True, text=True)
    assert len(done.stdout.splitlines()) == 1 and "a.o" not in done.stdout
    assert (done.returncode != 0) == ("some message" in done.stderr) == (status != 0)
    assert "some message" in (tmp_path / "logs" / "build.log").read_text()


def test_each_commands_help_ends_with_an_example_that_runs(cli):
    overview = cli("--help").stdout.split("\n\n")
    commands = [line.split()[0] for line in overview[2].splitlines()]
    assert len(commands) == 12 and overview[-1].endswith("hullspeed new idea\n")
    for command in commands:
        *_, heading, example = cli(command, "--help").stdout.splitlines()
        assert heading == "Example:" and example.startswith(f"  hullspeed {command}")
        if command == "compare":
            shutil.copy(cli.folder / "rows.csv", cli.folder / "their_rows.csv")
        cli(*shlex.split(example)[1:])


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_new_copies_any_example_and_advises_a_command_that_runs(cli, example):
    advice = cli("new", "my idea", "--from", example.stem).stderr.splitlines()[-1]
    assert (cli.folder / f"my idea{example.suffix}").read_text() == example.read_text()
    (summary,) = (
        line for line in cli("new", "--list").stdout.splitlines() if line.split()[0] == example.stem
    )
    assert summary.endswith(".") and summary.split(maxsplit=1)[1] in example.read_text()
    many = ["--symbols", "2"] if "--portfolio" in advice else ["--interval", "1h"]
    assert ("--timezone Europe/London" in advice) == example.stem.startswith("london")
    cli("synth", "--bars", 600, *many, "-o", "prices.csv")
    cli(*shlex.split(advice.replace("PRICES", "prices.csv"))[1:])


@pytest.mark.parametrize(
    ("name", "file", "example"),
    [
        ("idea", "idea.strategy", "starter.strategy"),
        ("idea.strategy", "idea.strategy", "starter.strategy"),
        ("v1.2", "v1.2.strategy", "starter.strategy"),
        ("turtle", "turtle.strategy", "turtle.strategy"),
        ("idea.pine", "idea.pine", "trend_pullback.pine"),
    ],
)
def test_the_name_chooses_the_file_and_the_example(cli, name, file, example):
    cli("new", name)
    assert (cli.folder / file).read_text() == (ROOT / "examples" / example).read_text()


def test_new_replaces_nothing(cli):
    (cli.folder / "idea.strategy").write_text("my work")
    before = os.listdir(cli.folder)
    assert "exists already" in cli("new", "idea", status=2).stderr
    assert "Did you mean 'turtle'" in cli("new", "other", "--from", "turtel", status=2).stderr
    assert "give the strategy a name" in cli("new", status=2).stderr
    assert os.listdir(cli.folder) == before and (cli.folder / "idea.strategy").read_text() == "my work"


def test_an_edge_adds_lasting_trends_to_the_same_noise(cli):
    def moves(*edge):
        lines = cli("synth", "--bars", 20_000, "--volatility", "1%", *edge).stdout.splitlines()[1:]
        return [float(cells[4]) / float(cells[1]) for cells in (line.split(",") for line in lines)]

    drifts = [
        round(planted / plain - 1, 4) for planted, plain in zip(moves("--edge", "20%"), moves(), strict=True)
    ]
    assert set(drifts) == {-0.002, 0.002}
    assert 160 < sum(a != b for a, b in pairwise(drifts)) < 240
    assert "edge must be from 0 to 1" in cli("synth", "--edge", 20, status=2).stderr


@pytest.mark.parametrize("span", ["1m", "15m", "1h"])
def test_the_london_breakout_keeps_its_hours_on_bars_of_any_length(cli, span):
    cli("synth", "--bars", 60_000, "--start", "2024-06-01", "--price", 1.1, "-o", "minutes.csv")
    values = ("-p", "margin=0", "-p", "reward=2", "-p", "last_hour=12", "--timezone", "Europe/London")
    strategy = cli.examples / "london_breakout.strategy"
    trades = cli.rows("backtest", strategy, "minutes.csv", *values, "--resample", span, "--trades", "-")
    entries = [trade["entry_time"][11:16] for trade in trades]  # In UTC, an hour behind.
    assert min(entries) == "07:00" and max(entries) < "11:00"
    assert {trade["exit_time"][11:16] for trade in trades if trade["reason"] == "evening"} == {"15:00"}
    assert len({trade["entry_time"][:10] for trade in trades}) == len(trades) > 20
