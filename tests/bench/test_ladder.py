"""The ladder's rungs against hullspeed, and what the command does when one is wrong."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

import hullspeed
from bench.common import Columns, Floats, Ints
from bench.ladder import __main__ as command
from bench.ladder import analyses, climb, rungs, with_numpy, workload
from bench.ladder.workload import LENGTHS
from hullspeed import compare

RUNGS = {rung.name: rung for rung in rungs.all_rungs()}


@pytest.mark.parametrize("name", RUNGS)
def test_each_rung_gives_the_trades_of_the_reference_engine(name: str) -> None:
    close, lengths = workload.paper_prices(2000), LENGTHS[[0, 1, 2, 20, 41, 79]]
    with RUNGS[name].start(close) as sweep:
        verdict = compare(
            rungs.with_hullspeed(close, lengths, engine="reference"), sweep(lengths), fp32=RUNGS[name].fp32
        )
    assert verdict.passed, verdict
    assert verdict.total_trades > 1000


def test_the_generated_prices_give_the_published_fingerprints() -> None:
    rows = rungs.with_hullspeed(workload.paper_prices(), LENGTHS, engine="cpu")
    assert workload.fingerprints(rows) == {
        "first_pnl_pct": -5165.58,
        "first_trades": 57029,
        "all_trades": 479016,
    }


def test_the_roofline_counts_are_the_published_ones() -> None:
    counts = analyses.roofline(150_000, LENGTHS)
    assert [round(count, 2) for count in counts["six windows"].values()] == [6.21, 576, 10.78]
    assert round(counts["seven passes"]["flop_per_byte"], 2) == 11.07


def test_only_a_real_gpu_is_a_rung(monkeypatch: pytest.MonkeyPatch) -> None:
    found = [{"id": "opencl:0", "name": "a CPU", "type": "cpu"}]
    monkeypatch.setattr(hullspeed, "devices", lambda: found)
    assert rungs.gpu_rungs() == []
    found.append({"id": "opencl:1", "name": "a card", "type": "gpu"})
    assert [rung.method for rung in rungs.gpu_rungs()] == ["a card"]


def one_trade_more(close: Floats, lengths: Ints) -> Columns:
    rows = with_numpy.m1(close, lengths)
    rows["trades"][-1] += 1
    return rows


def climb_with_a_fault(
    name: str, folder: Path, monkeypatch: pytest.MonkeyPatch
) -> tuple[int, dict[str, Any]]:
    """Runs the command on a short series, with M1's code on every rung, spoiled on the one named."""
    ladder = [
        replace(rung, start=rungs.plain(one_trade_more if rung.name == name else with_numpy.m1))
        for rung in RUNGS.values()
    ]
    monkeypatch.setattr(command, "all_rungs", lambda: ladder)
    monkeypatch.setattr(command, "machine", lambda packages: "a machine")
    monkeypatch.setattr(climb, "best_time", lambda call, budget: (call(), 1.0))
    monkeypatch.setattr(analyses, "best_time", lambda call, budget: (None, 0.001))
    files = ["--json", str(folder / "ladder.json"), "--chart", str(folder / "ladder.svg")]
    status = command.main(["--quick", "--bars", "600", *files])
    report = json.loads((folder / "ladder.json").read_text())
    return status, {rung["name"]: rung for rung in report["rungs"]}


@pytest.mark.parametrize("name", ["M0", "M3", "M5", "hullspeed"])
def test_a_failing_rung_fails_the_command(
    name: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    status, steps = climb_with_a_fault(name, tmp_path, monkeypatch)
    assert status == 1
    assert f"{name} fails" in capsys.readouterr().err
    assert set(steps[name]["speed_up"].values()) == {None}
    assert not (tmp_path / "ladder.svg").exists()


def test_ta_lib_failing_is_shown_and_the_command_passes(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    status, steps = climb_with_a_fault("TA-Lib", tmp_path, monkeypatch)
    printed = capsys.readouterr().out
    assert status == 0
    assert "**fails** the gate: 1 of 80 differ" in printed
    assert "scaled from 4 of 80 lengths" in printed
    assert set(steps["TA-Lib"]["speed_up"].values()) == {None}
    assert steps["M2"]["speed_up"] == {"M0": 20, "M1": 1, "M2": 1}
    assert "wrong trades" in (tmp_path / "ladder.svg").read_text()


def test_a_wrong_fingerprint_is_a_failure() -> None:
    report = {"rungs": [], "bars": 150_000, "fingerprints": workload.PUBLISHED_FINGERPRINTS}
    assert not command.failures(report)
    assert command.failures(
        report | {"fingerprints": workload.PUBLISHED_FINGERPRINTS | {"all_trades": 479_017}}
    )
