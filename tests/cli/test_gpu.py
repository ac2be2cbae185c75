"""The GPU's commands and messages, and the CUDA launcher on the stand-in driver of tests/engine/gpu/mock."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

ON_CUDA = ("cross.strategy", "bars.csv", "--engine", "gpu", "--device", "cuda:0")


def devices(cli, **options):
    listing = cli("devices", "--format", "csv", **options).stdout
    return {row["id"]: row for row in csv.DictReader(io.StringIO(listing))}


@pytest.fixture
def mock(cli):
    """An environment in which the command finds the stand-in, and no real card."""
    folder = Path(cli.program).parent / "mock_cuda"
    if not (folder / "libcuda.so.1").exists():
        pytest.skip("the stand-in for NVIDIA's driver is built only where cuda.h is installed")
    return {**os.environ, "LD_LIBRARY_PATH": str(folder)}


def test_devices_lists_opencl(cli):
    device = devices(cli)["opencl:0"]
    assert device["fp64"] in ("yes", "no")
    assert int(device["memory_mib"]) > 0


def test_a_machine_with_no_device_says_so(cli, tmp_path):
    bare = {**os.environ, "OCL_ICD_VENDORS": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    assert devices(cli, env=bare) == {}
    message = cli.refusal("sweep", "cross.strategy", "bars.csv", "--engine", "gpu", env=bare)
    assert all(words in message for words in ("No GPU was found", "No CUDA device", "No OpenCL device"))


def test_an_unknown_device_is_refused_with_the_list(cli):
    message = cli.refusal("sweep", "cross.strategy", "bars.csv", "--device", "opencl:99")
    assert "no device 'opencl:99'" in message
    assert "opencl:0" in message


@pytest.mark.parametrize(
    ("line", "options", "feature"),
    [
        ("exit long, part = 50%", (), "orders beyond plain entries and exits"),
        ("exit_long = bars_held > 3", (), "'bars_held'"),
        ("state n = n[1] + 1 else 0\nexit_long = n > 9", (), "'state'"),
        ("", ("--set", "market.lot=1"), "'market.lot'"),
    ],
)
def test_the_gpu_names_what_it_cannot_run(cli, line, options, feature):
    (cli.folder / "managed.strategy").write_text(f"enter long when close > open\n{line}")
    sweep = ("sweep", "managed.strategy", "bars.csv", *options)
    assert f"the GPU engine cannot run {feature}" in cli.refusal(*sweep, "--device", "opencl:0")
    assert " on cpu " in cli(*sweep, "--engine", "auto").stderr


@pytest.mark.parametrize(("card", "fp64", "precision"), [("", "yes", "fp64"), ("consumer", "slow", "fp32")])
def test_the_cuda_launcher_gives_the_reference_trades(cli, mock, card, fp64, precision):
    mock["MOCK_CUDA_CARD"] = card
    assert devices(cli, env=mock)["cuda:0"] == {
        "id": "cuda:0",
        "name": "Mock card",
        "type": "gpu",
        "fp64": fp64,
        "memory_mib": "1024",
    }
    result = cli("verify", *ON_CUDA, env=mock)
    assert f"cuda:0, Mock card, {precision}" in result.stdout + result.stderr


@pytest.mark.parametrize(
    "function",
    [
        "cuInit",
        "cuDeviceGetAttribute",
        "cuDevicePrimaryCtxRetain",
        "cuModuleLoadData",
        "cuModuleGetFunction",
        "cuMemGetInfo_v2",
        "cuMemAlloc_v2",
        "cuMemcpyHtoD_v2",
        "cuLaunchKernel",
        "cuMemcpyDtoH_v2",
    ],
)
def test_a_failed_cuda_call_is_named_and_nothing_leaks(cli, mock, function):
    message = cli.refusal("sweep", *ON_CUDA, env={**mock, "MOCK_CUDA_FAILS": function})
    assert f"{function} failed: out of memory" in message


def test_a_driver_that_is_older_than_nvrtc_is_named(cli, mock):
    message = cli.refusal("sweep", *ON_CUDA, env={**mock, "MOCK_CUDA_VERSION": "10020"})
    assert "is newer than the driver, which is for CUDA 10.2" in message


def test_calls_from_python_share_one_context(mock):
    script = """
import hullspeed
for _ in range(3):
    hullspeed.sweep("long = close > open", hullspeed.synth(100), device="cuda:0")
"""
    environment = {**mock, "MOCK_CUDA_REPORTS": "1"}
    ran = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True
    )
    assert ran.stderr.count("new context") == 1


def test_auto_keeps_a_checkpointed_sweep_on_one_engine(cli, mock):
    # Just wide enough for `auto` to take up a GPU.
    (cli.folder / "wide.strategy").write_text("param fee = 0..1% count 40000\nlong = bar_number > 5")
    cli("synth", "--bars", "130000", "-o", "long.csv")
    sweep = ("sweep", "wide.strategy", "long.csv", "--threads", "1", "--top", "1", "--metrics", "trades")
    assert " on gpu " in cli(*sweep, env=mock).stderr
    assert " on cpu " in cli(*sweep, "--checkpoint", "saved.db", env=mock).stderr
