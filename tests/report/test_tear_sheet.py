"""The figures on the page, against QuantStats and pandas."""

import pandas as pd
import pytest
import quantstats as qs
from report_pages import STRATEGY, number

import hullspeed

pytestmark = pytest.mark.filterwarnings("ignore::hullspeed.Note")

CASH = 25_000
PARAMS = {"fast": 4, "slow": 20, "stop": 0.02}
OPTIONS = {"settings": {"account.cash": CASH, "commission": "0.05%"}, "periods_per_year": 252}
DAILY = {"interval": "1d", "volatility": 0.01, "edge": 0.05}


def days():
    bars = hullspeed.synth(1500, **DAILY).to_pandas()
    return hullspeed.backtest(
        STRATEGY, bars[bars["time"].dt.day_of_week < 5], PARAMS, start="2024-03-15", **OPTIONS
    )


def hours():
    bars = hullspeed.synth(12_000, interval="1h", volatility=0.004)
    return hullspeed.backtest(STRATEGY, bars.to_pandas(), PARAMS, timezone="America/New_York", **OPTIONS)


def portfolio():
    return hullspeed.backtest(
        STRATEGY, hullspeed.synth_portfolio(5, 900, edge=0.2), PARAMS, benchmark="S002", **OPTIONS
    )


def walk():
    return hullspeed.walkforward(STRATEGY, hullspeed.synth(1200, **DAILY), train=200, test=100, **OPTIONS)


@pytest.fixture(params=[days, hours, portfolio, walk])
def result(request, reports):
    made = request.param()
    made.report(reports.folder / "report.html")
    reports.show(reports.folder / "report.html")
    return made


def check_risk(reports, returns, market):
    def figures(series):
        return {
            "Return, %": 100 * qs.stats.comp(series),
            "Equity, from 25,000": CASH * (1 + qs.stats.comp(series)),
            "Volatility a year, %": 100 * qs.stats.volatility(series),
            "Sharpe": qs.stats.sharpe(series),
            "Sortino": qs.stats.sortino(series),
            "Best day, %": 100 * qs.stats.best(series),
            "Worst day, %": 100 * qs.stats.worst(series),
        }

    greeks = qs.stats.greeks(returns, market)
    against = {
        "Alpha a year, %": 100 * greeks["alpha"],
        "Beta": greeks["beta"],
        "Correlation": returns.corr(market),
    }
    shown = {row[""]: row for row in reports.rows("#risk")}
    for column, expected in ("Strategy", figures(returns) | against), (market.name, figures(market)):
        assert expected == {name: number(shown[name][column]) for name in expected}


def check_calendar(reports, returns, market):
    months, held = (100 * qs.stats.monthly_returns(series) for series in (returns, market))
    rows = reports.rows("#calendar")
    assert [row.pop("Year") for row in rows] == list(months.index)
    for row, year in zip(rows, months.index, strict=True):
        assert months["EOY"][year] == number(row.pop("Strategy"))
        assert held["EOY"][year] == number(row.pop(market.name))
        assert {name: months[name.upper()][year] for name in row} == {
            name: number(text or "0") for name, text in row.items()
        }
    reports.page.select_option("#calendar-unit", "money")
    profits = (CASH * (1 + returns).cumprod()).diff().fillna(CASH * returns.iloc[0])
    for row in reports.rows("#calendar"):
        year = profits.loc[row["Year"]]
        assert year.sum() == number(row["Strategy"])
        assert year[year.index.month == 6].sum() == number(row["Jun"] or "0")


def check_rolling_sharpe(reports, returns):
    expected = qs.stats.rolling_sharpe(returns)
    chart = reports.page.locator("#rolling-sharpe")
    for share in 0.4, 0.7, 0.98:
        chart.hover(position={"x": share * chart.bounding_box()["width"], "y": 50})
        words = reports.page.inner_text("#tip").split()
        assert expected[words[0]] == number(words[-1])


def check_drawdowns(reports, equity, zone):
    curve = pd.Series(
        equity["equity"], pd.DatetimeIndex(equity["time"], tz="UTC").tz_convert(zone).tz_localize(None)
    )
    falls = qs.stats.to_drawdown_series(curve.pct_change().fillna(0))
    worst = qs.stats.drawdown_details(falls).sort_values("max drawdown").head(5)
    rows = reports.rows("#drawdowns")
    assert len(rows) == 5
    for row, (_, expected) in zip(rows, worst.iterrows(), strict=True):
        assert -expected["max drawdown"] == number(row["Depth, %"])
        assert (row["From"][:10], row["Lowest"][:10]) == (expected["start"], expected["valley"])
        assert row["To"][:10] in (expected["end"], "not recove")
        assert (row["To"] == "not recovered") == (curve[row["From"] :].max() < curve[: row["From"]].max())
        assert (
            int(row["Days"].replace(",", ""))
            == (pd.Timestamp(expected["end"]) - pd.Timestamp(expected["start"])).days + 1
        )
        assert CASH * (curve[: row["Lowest"]].max() - curve[row["Lowest"]]) == number(row["Money"])
        if zone == "UTC":
            assert row["Days"] == f"{expected['days']:,}"


def check_groups(reports, trades, zone):
    entered = trades["entry_time"].dt.tz_convert(zone)
    keys = {"side": trades["side"], "reason": trades["reason"], "weekday": entered.dt.day_name()}
    if zone != "UTC":
        keys["hour"] = entered.dt.strftime("%H:00")
    assert reports.page.is_visible("#by-hour") == ("hour" in keys)
    for grouping, key in keys.items():
        rows = {row[""]: row for row in reports.rows(f"#by-{grouping}")}
        assert rows.keys() == set(key)
        for name, some in trades.groupby(key):
            expected = {
                "Trades": len(some),
                "Profit": some["pnl"].sum(),
                "Won, %": 100 * (some["pnl_pct"] > 0).mean(),
                "Mean, %": some["pnl_pct"].mean(),
            }
            if grouping in ("side", "reason"):
                expected |= {"MAE, %": some["mae_pct"].mean(), "MFE, %": some["mfe_pct"].mean()}
            assert expected == {heading: number(rows[name][heading]) for heading in expected}
    assert reports.count("#mae .dot") == reports.count("#mfe .dot") == len(trades)


def test_the_figures_are_those_of_quantstats(reports, result):
    zone = reports.page.inner_text("#clock").split()[-1]
    returns, market = result.returns, result.benchmark_returns
    assert qs.stats.sharpe(returns) == pytest.approx(result.summary["sharpe"], rel=1e-9)
    assert 100 * qs.stats.comp(returns) == pytest.approx(result.summary["return_pct"], rel=1e-9)
    closes = result.equity["close"]
    assert qs.stats.comp(market) == pytest.approx(closes[-1] / closes[0] - 1, rel=1e-9)
    check_risk(reports, returns, market)
    check_calendar(reports, returns, market)
    check_rolling_sharpe(reports, returns)
    check_drawdowns(reports, result.equity, zone)
    check_groups(reports, result.trades.to_pandas(), zone)


def test_a_notebook_shows_the_same_page_in_a_frame(reports):
    result = days()
    (reports.folder / "cell.html").write_text(result.report()._repr_html_(), encoding="utf-8-sig")
    reports.page.goto((reports.folder / "cell.html").as_uri())
    frame = reports.page.frame_locator("iframe")
    assert result.summary["return_pct"] == number(frame.locator("#tiles dd").first.inner_text())
    assert frame.locator("#price .candles").count() == 2
