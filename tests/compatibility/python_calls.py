"""Uses every public name of the Python package that is on the path."""

import contextlib
import dataclasses
import datetime
import gzip
import inspect
import os
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matching
import numpy as np
import pandas as pd

import hullspeed as hs

CROSS = "cross.strategy"
UNPROMISED_VALUES = {"seconds", "engine", "compared_bars", "doubtful_bars"}


def public_names(thing):
    names = {*dir(thing), *getattr(thing, "__dataclass_fields__", ())}
    return sorted(name for name in names if not name.startswith("_"))


def record_of(value):
    if isinstance(value, hs.Table):
        cells = {name: value[name] for name in value.columns}
        columns = {
            f"{name} {column.dtype}": (column.astype(str) if column.dtype.kind == "M" else column).tolist()
            for name, column in cells.items()
        }
        record = {"type": type(value).__name__, "columns": matching.table(columns)}
        if isinstance(value, hs.Result):
            record |= {name: getattr(value, name) for name in ("ranked_by", "combinations", "resumed")}
        return record
    if dataclasses.is_dataclass(value):
        fields = {name: getattr(value, name) for name in value.__dataclass_fields__ if name[0] != "_"}
        record = record_of(fields)
        for name in UNPROMISED_VALUES & fields.keys():
            record["starts"][name] = type(fields[name]).__name__
        if "notes" in fields:
            record["starts"]["notes"] = {"includes": fields["notes"]}
        return record
    if isinstance(value, dict):
        return {"starts": {name: record_of(cell) for name, cell in value.items()}}
    if isinstance(value, list | tuple):
        return [record_of(item) for item in value]
    if isinstance(value, np.generic):
        return repr(value.dtype) + str(value)
    return matching.rounded(value)


def interface():
    """The names, signatures, base classes and keywords."""
    records = {"names": {"includes": sorted(hs.__all__)}}
    for name in hs.__all__:
        thing = getattr(hs, name)
        if not inspect.isclass(thing):
            records[f"def {name}"] = matching.signature(thing)
        elif hasattr(thing, "__optional_keys__"):
            records[f"class {name}"] = {
                "optional": {"includes": sorted(thing.__optional_keys__)},
                "required": sorted(thing.__required_keys__),
            }
        else:
            bases = [base.__name__ for base in thing.__mro__]
            records[f"class {name}"] = {
                "bases": {"includes": bases},
                "members": {"includes": [n for n in public_names(thing) if not hasattr(dict, n)]},
            }
            for member, function in inspect.getmembers(thing, inspect.isfunction):
                if not member.startswith("_"):
                    records[f"def {name}.{member}"] = matching.signature(function)
    return records


def page_from(write, *arguments, **keywords):
    write("page.html", *arguments, **keywords)
    return Path("page.html").read_text()[:15].lower()


def saved(result, file):
    result.save(file)
    return hs.compare(result, file)


def with_executor(study, *arguments, **keywords):
    with ThreadPoolExecutor(2) as executor:
        return study(*arguments, executor=executor, **keywords)


def progress_is_a_share(bars):
    shares = []
    hs.sweep(CROSS, bars, progress=shares.append)
    return all(0 <= share <= 1 for share in shares)


def through_pythons_command():
    command = [sys.executable, "-m", "hullspeed", "sweep", CROSS, "bars.parquet", "-o", "rows.feather"]
    # The path to the package may be relative to where the tests began.
    environment = {"PYTHONPATH": str(Path(hs.__file__).parents[1])}
    status = subprocess.run(command, env=os.environ | environment, capture_output=True).returncode
    return status, pd.read_feather("rows.feather").iloc[-1].to_dict()


def calls():
    """Each call under its name. They run in this order."""
    bars = hs.synth(1500, interval="1h", volatility=0.01)
    ticks = hs.synth(
        bars=900, seed=7, price=50, volatility=0.02, tick=0.05, interval="4h", start="2023-06-01"
    )
    few = bars[:5]
    for file in ("bars.csv", "bars.parquet", "bars.feather"):
        bars.save(file)
    ticks.save("ticks.csv")
    Path("bars.csv.gz").write_bytes(gzip.compress(Path("bars.csv").read_bytes()))
    Path("wide.csv").write_text(Path("european.csv").read_text("utf-8"), "utf-16")
    frame = few.to_pandas().set_index("time").rename(columns=str.title)
    result = hs.sweep(Path(CROSS), bars)
    one = {"stop_loss": 0.025, "target": "4%"}
    reading = {"date_format": "dmy", "decimal": ",", "columns": "close=Bid", "duplicates": "last"}
    span = {"start": datetime.date(2024, 1, 10), "end": np.datetime64("2024-02-20"), "periods_per_year": 252}
    engine = {"engine": "cpu", "threads": 1, "precision": "auto", "device": None, "simd": None}
    return {
        "version": lambda: len(hs.__version__.split(".")),
        "synth": lambda: (bars, ticks, ticks.timezone),
        "load files": lambda: [hs.load(file)[-1] for file in ("bars.csv.gz", "bars.parquet", "bars.feather")],
        "load a list": lambda: hs.load(["bars.csv", Path("ticks.csv")]),
        "load UTF-16": lambda: hs.load("wide.csv", timezone="Europe/Berlin"),
        "load with options": lambda: hs.load("ambiguous.csv", **reading),
        "load pandas": lambda: hs.load(frame[::-1]),
        "load clock times": lambda: hs.load(frame.tz_localize(None)[["Close"]], timezone="Asia/Tokyo"),
        "load Arrow, Polars, dict": lambda: [
            hs.load(t)[4] for t in (few.to_arrow(), few.to_polars(), dict(few))
        ],
        "load closes": lambda: (hs.load([1, 2, 3]), hs.load(np.array([4.0, 5])), hs.load(frame["Close"])),
        "inspect": lambda: hs.inspect("headerless.csv", timezone="UTC"),
        "indicators": lambda: (
            [*hs.indicators().columns[:2], int("sma(x, n)" in hs.indicators()["signature"])]
        ),
        "devices": lambda: dict.fromkeys(hs.devices().columns),
        "sweep": lambda: result,
        "sweep text": lambda: hs.sweep(Path("settings.strategy").read_text(), "bars.csv", metrics="all"),
        "sweep params": lambda: hs.sweep(
            CROSS,
            bars,
            {"fast": range(2, 6), "slow": np.array([10, 30])},
            metrics=["calmar"],
            **span,
            **engine,
        ),
        "sweep top": lambda: hs.sweep(
            strategy=CROSS, data=ticks, params={"slow": "10..30 step 5"}, sort="sortino", top=3, min_trades=50
        ),
        "sweep shard": lambda: hs.sweep(CROSS, bars, shard=(2, 3), metrics="pnl_pct, trades", progress=False),
        "sweep checkpoint": lambda: [
            hs.sweep(CROSS, bars, metrics="trades", checkpoint="s.db") for _ in "12"
        ],
        "sweep executor": lambda: with_executor(hs.sweep, CROSS, bars, metrics="sharpe"),
        "sweep progress": lambda: progress_is_a_share(bars),
        "rows": lambda: (result[3], result[-1].params, next(iter(result)), len(result), "fast" in result),
        "slices": lambda: (result[1:3], result[result["trades"] > 100], dict.fromkeys(result.keys())),
        "table": lambda: (hs.Table({"a": np.arange(2)}), hs.Table.of_row({"a": 1.5})),
        "best": lambda: (result.best(), result.best("return_pct", min_trades=60, pick="plateau")),
        "top": lambda: (result.top(2), result.top(count=2, metric="max_drawdown_pct")),
        "buy_and_hold": result.buy_and_hold,
        "overfit": lambda: result.overfit("sharpe", min_trades=10, pick="best", seed=2),
        "row backtest": lambda: result[2].backtest(),
        "conversions": lambda: [
            result.to_pandas().dtypes.astype(str).to_dict(),
            {field.name: str(field.type) for field in few.to_arrow().schema},
            result.to_polars().row(1, named=True),
        ],
        "pickle": lambda: pickle.loads(pickle.dumps(result))[0].backtest().summary,
        "save": lambda: [saved(result, f"rows.{kind}") for kind in ("csv", "json", "parquet", "feather")],
        "reports": lambda: [
            page_from(result.report, "sharpe", min_trades=1, pick="best"),
            page_from(result[0].backtest().report),
            page_from(hs.walkforward(CROSS, bars, train=500, test=500).report),
        ],
        "evaluate dicts": lambda: hs.evaluate(CROSS, bars, [{"fast": 4}, {"fast": 2}], {"slow": 11}),
        "evaluate tuples": lambda: with_executor(hs.evaluate, CROSS, bars, [(4, 9)], metrics="pnl_pct"),
        "evaluate a table": lambda: hs.evaluate(CROSS, ticks, combinations=result[:2], metrics="pnl_pct"),
        "search": lambda: hs.search("sma_wide.strategy", bars, budget=12, metrics="sharpe"),
        "search descent": lambda: with_executor(
            hs.search, CROSS, bars, method="descent", budget=5, seed=3, sort="pnl_pct", min_trades=5
        ),
        "backtest": lambda: hs.backtest("settings.strategy", bars, one, engine="reference", **span),
        "walkforward": lambda: hs.walkforward(CROSS, bars, train="20d", test=datetime.timedelta(days=15)),
        "walkforward anchored": lambda: (
            with_executor(
                hs.walkforward,
                CROSS,
                ticks,
                train=400,
                test=300,
                anchored=True,
                sort="calmar",
                min_trades=2,
                pick="plateau",
            ).summary
        ),
        "sweep_each files": lambda: hs.sweep_each(CROSS, ["bars.csv", "ticks.csv"], metrics="sharpe"),
        "sweep_each dict": lambda: hs.sweep_each(
            CROSS,
            {"a": bars, "b": ticks},
            {"fast": [3, 5]},
            sort="pnl_pct",
            top=1,
            min_trades=5,
            pick="plateau",
        ),
        "verify": lambda: (found := hs.verify(CROSS, ticks, all=True), bool(found)),
        "verify a sample": lambda: hs.verify("sma_wide.strategy", ticks, sample=8, seed=2),
        "compare": lambda: (found := hs.compare(result, hs.sweep(CROSS, ticks), fp32=True), bool(found)),
        "python -m hullspeed": through_pythons_command,
        "bad strategy": lambda: hs.sweep("misspelt.strategy", bars),
        "bad price": lambda: hs.load({"close": [1, -2]}),
        "bad keyword": lambda: hs.sweep(CROSS, bars, colour="red"),
        "bad data": lambda: hs.load(3),
        "bad shard": lambda: hs.sweep(CROSS, bars, shard=(0, 2)),
        "bad combination": lambda: hs.evaluate(CROSS, bars, [(9, 6)]),
        "bad device": lambda: hs.sweep(CROSS, bars, engine="cpu", device="cuda:0"),
        "bad column": lambda: hs.Table({"a": np.arange(2)})["b"],
    }


def record_of_call(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            record = {"gives": record_of(call())}
        except Exception as error:
            record = {"raises": type(error).__name__, "message": matching.lines(str(error))}
    notes = [str(warning.message) for warning in caught if issubclass(warning.category, hs.Note)]
    return record | {"notes": {"includes": notes}}


def observe(folder):
    with contextlib.chdir(folder):
        return interface() | {name: record_of_call(call) for name, call in calls().items()}
