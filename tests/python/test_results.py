"""What can be done with a result, and the studies that lead to a decision."""

import pickle
import runpy
from datetime import timedelta

import numpy as np
import pytest
from samples import CROSS, ROOT, STOPS, assert_same

import hullspeed


@pytest.fixture(scope="module")
def result(bars):
    return hullspeed.sweep(CROSS, bars)


def test_the_published_fingerprint():
    result = hullspeed.sweep(
        ROOT / "examples/hull_cross.strategy", ROOT / "tests/data/paper-gbm.csv.gz", {"length": 6}
    )
    assert result[0]["trades"] == 57_029
    assert result[0]["pnl_pct"] == pytest.approx(-5165.584358, abs=1e-6)


def test_columns_are_typed_arrays(result):
    assert len(result) == result.combinations == 26
    assert result.columns[:4] == ["fast", "slow", "pnl_pct", "trades"]
    assert [result[name].dtype for name in ("fast", "trades", "sharpe")] == [np.int64, np.int64, np.float64]
    assert list(result[1:3]) == [result[1], result[2]]
    assert list(result[result["fast"] == 20]["slow"]) == [30, 40, 50, 60]
    with pytest.raises(KeyError, match="sharpe"):
        result["sharp"]


def test_best_and_top(result):
    frame = result.to_pandas()
    assert result.best() == result[int(frame["sharpe"].idxmax())] == result.top(3)[0]
    assert result.best("max_drawdown_pct")["max_drawdown_pct"] == frame["max_drawdown_pct"].min()
    assert list(result.top(5, "pnl_pct")["pnl_pct"]) == list(frame["pnl_pct"].nlargest(5))
    least = result.best()["trades"] + 1
    assert result.best(min_trades=least)["sharpe"] == frame["sharpe"][frame["trades"] >= least].max()
    with pytest.raises(hullspeed.Error, match="trades"):
        result.best(min_trades=10**6)


def test_undefined_scores_rank_last_and_ties_go_to_the_earlier_row(bars):
    result = hullspeed.sweep("param level = [1000, 1, 2]\nlong = close > level", bars)
    assert list(result.top()["level"]) == [1, 2, 1000]
    assert np.isnan(result["sharpe"][0])
    assert result.to_polars()["sharpe"].null_count() == 1
    with pytest.warns(hullspeed.Note, match="edge"):
        assert result.best().params == {"level": 1}


def test_a_plateau_needs_the_whole_grid(result, bars):
    assert result.best(pick="plateau") in list(result)
    with pytest.raises(hullspeed.Error, match="every row"):
        hullspeed.sweep(CROSS, bars, top=5).best(pick="plateau")


def test_any_row_leads_to_its_backtest(bars):
    result = hullspeed.sweep(STOPS, bars, start="2024-02-01")
    for row in (result[0], result[-1], result.best()):
        backtest = row.backtest()
        assert backtest.summary == pytest.approx(row, abs=1e-6)
        assert backtest.trades["pnl_pct"].sum() == pytest.approx(row["pnl_pct"])
        assert backtest.equity["time"][0] == np.datetime64("2024-02-01")


def test_buy_and_hold(result, bars):
    gain = 100 * (bars["close"][-1] / bars["close"][0] - 1)
    assert result.buy_and_hold()["return_pct"] == pytest.approx(gain)


def test_a_result_survives_pickling(result):
    copy = pickle.loads(pickle.dumps(result))
    assert_same(copy, result)
    assert_same(copy[3].backtest().trades, result[3].backtest().trades)


def test_a_walk_takes_timedeltas_and_survives_pickling(bars):
    walk = hullspeed.walkforward(CROSS, bars, train=timedelta(days=40), test=timedelta(hours=500))
    assert_same(
        pickle.loads(pickle.dumps(walk)).folds,
        hullspeed.walkforward(CROSS, bars, train="40d", test="500h").folds,
    )


def test_display_is_short_and_keeps_text_as_text(result):
    assert repr(result).startswith("The best 10 of 26 by sharpe")
    assert result._repr_html_().count("<tr>") == 11
    assert "entry_price" in repr(result[0].backtest())
    page = hullspeed.Table({"<b>": np.array(["<script>"], object)})._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<script>" not in page


def test_verify_and_the_gate(result, bars):
    verification = hullspeed.verify(CROSS, bars, all=True)
    assert verification
    assert verification.trades == result["trades"].sum()
    assert hullspeed.compare(result, result.to_pandas()[::-1])

    shifted = result.to_pandas()
    shifted.loc[4, "pnl_pct"] += 0.01
    assert not hullspeed.compare(result, shifted)
    assert hullspeed.compare(result, shifted).failing == 1
    assert hullspeed.compare(result, shifted, fp32=True)


def test_evaluate_takes_any_list_in_its_order(result, bars):
    expected = result[np.array([7, 2, 7])]
    rows = [result[row].params for row in (7, 2, 7)]
    for combinations in (
        rows,
        iter(rows),
        [tuple(row.values()) for row in rows],
        {"slow": expected["slow"], "fast": expected["fast"]},
        expected.to_pandas(),
    ):
        assert_same(hullspeed.evaluate(CROSS, bars, combinations), expected)
    off_grid = {"fast": 5, "slow": 33}
    assert_same(
        hullspeed.evaluate(CROSS, bars, [{"fast": 5}], {"slow": 33}), hullspeed.sweep(CROSS, bars, off_grid)
    )
    assert len(hullspeed.evaluate(CROSS, bars, [])) == 0


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"fast": 5, "slow": 9}, {"fast": 5}], "value for 'slow'"),
        ([{"fast": 5, "slow": 9, "slwo": 1}], "no parameter 'slwo'"),
        ([{"fast": 9, "slow": 5}], "require"),
    ],
)
def test_evaluate_refuses_bad_combinations(rows, message, bars):
    with pytest.raises(hullspeed.Error, match=message):
        hullspeed.evaluate(CROSS, bars, rows)


def test_the_optuna_example(bars):
    example = runpy.run_path(str(ROOT / "examples" / "optuna_batches.py"))
    study = example["optimise"](bars, batches=3, batch_size=8)
    assert len(study.trials) == 24
    summary = hullspeed.backtest(example["STRATEGY"], bars, study.best_params).summary
    assert study.best_value == pytest.approx(summary["sharpe"], abs=1e-6)


def test_overfitting_exposes_a_leak(bars):
    data = dict(bars) | {"later": np.roll(bars["close"], -1)}
    leak = "param gap = 0%..0.2% step 0.05%\nlong = later > close * (1 + gap)\nfill = close"
    result = hullspeed.sweep(leak, data)
    found = result.overfit()
    assert (found.trials, found.sharpe) == (5, pytest.approx(result["sharpe"].max()))
    assert found.delayed_sharpe < found.sharpe / 4
    assert "bar later" in " ".join(repr(found).split())


def test_each_takes_tables_too(result, bars):
    each = hullspeed.sweep_each(CROSS, {"A": bars, "B": hullspeed.synth(2000, interval="1h").to_polars()})
    assert list(each.rows["symbol"]) == ["A"] * 26 + ["B"] * 26
    np.testing.assert_array_equal(each.rows["sharpe"][:26], result["sharpe"])
    assert each.choice == {name: each.ranking[0][name] for name in ("fast", "slow")}
    with pytest.raises(hullspeed.Error, match="positive"):
        hullspeed.sweep_each(CROSS, {"A": bars, "B": {"close": [-1]}})


def test_reports_name_the_call_that_reproduces_them(result, bars, tmp_path):
    studies = {
        "sweep": result,
        "search": hullspeed.search(CROSS, bars, budget=10),
        "backtest": result[0].backtest(),
        "walkforward": hullspeed.walkforward(CROSS, bars, train=1000, test=500),
    }
    for function, study in studies.items():
        study.report(tmp_path / "report.html")
        page = (tmp_path / "report.html").read_text()
        assert f"hullspeed.{function}(strategy, data, params=" in page
        assert "<svg" in page
        assert "<table" in study._repr_html_()


def test_the_type_stub_is_current(python, tmp_path):
    python("-m", "nanobind.stubgen", "-q", "-m", "hullspeed._core", "-o", "new.pyi")
    kept = (ROOT / "python" / "hullspeed" / "_core.pyi").read_text()
    assert (tmp_path / "new.pyi").read_text() == kept, "Run `make stubs`."
