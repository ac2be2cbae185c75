"""Sweeps among threads, forks, signals, terminals and notebooks."""

import os
import pty
import select
import signal
import subprocess
import sys
import termios
import threading
import time

import pytest
from samples import CROSS, ENDLESS

import hullspeed

UNGUARDED = f"""
import multiprocessing, os
from concurrent.futures import ProcessPoolExecutor
import hullspeed

def trades(executor=None):
    return hullspeed.sweep({CROSS!r}, bars, executor=executor)["trades"].sum()

bars = hullspeed.synth(5000)
counts = [trades()]  # Starts the engine's threads, which a forked child does not inherit.
fork = multiprocessing.get_context("fork")
with fork.Pool(2) as pool:
    counts += pool.map(trades, [None] * 4)
with ProcessPoolExecutor(2, fork) as pool:
    counts.append(trades(pool))
if os.fork() == 0:
    raise SystemExit(int(trades() != counts[0]))  # An ordinary exit, which runs destructors.
print(os.wait()[1], *counts, trades())
"""


def test_no_main_guard_and_forked_workers(python, tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    status, *counts = python("script.py").stdout.split()
    assert status == "0"
    assert counts == [str(hullspeed.sweep(CROSS, hullspeed.synth(5000))["trades"].sum())] * 7


@pytest.mark.parametrize("options", ["", "engine='reference'", "executor=Idle()"])
def test_ctrl_c_returns_within_a_second(options):
    script = f"""
import concurrent.futures, hullspeed
class Idle:
    def submit(self, *task):
        return concurrent.futures.Future()
try:
    hullspeed.sweep({ENDLESS!r}, hullspeed.synth(), top=1, progress=lambda _: print(flush=True), {options})
except KeyboardInterrupt:
    print("stopped", flush=True)
print(len(hullspeed.sweep({CROSS!r}, hullspeed.synth(500))))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        try:
            for _ in range(4):
                child.stdout.readline()
            child.send_signal(signal.SIGINT)
            sent = time.monotonic()
            assert "stopped\n" in iter(child.stdout.readline, "")
            assert time.monotonic() - sent < 1
            assert child.stdout.read() == "26\n"
        finally:
            child.kill()


def test_other_threads_run_meanwhile_and_a_callback_can_stop_the_sweep(bars):
    shares, other_thread_ran = [], threading.Event()

    def watch(share):
        shares.append(share)
        if other_thread_ran.is_set() and share > 0:
            raise StopIteration

    # With so long an interval, the timer's thread runs only if the sweep gives up the GIL of its own accord.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        threading.Timer(0.1, other_thread_ran.set).start()
        with pytest.raises(StopIteration):
            hullspeed.sweep(ENDLESS, bars, top=1, progress=watch)
    finally:
        sys.setswitchinterval(interval)
    assert shares == sorted(shares)


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    script = f"import hullspeed; hullspeed.sweep({ENDLESS!r}, hullspeed.synth(), top=1)"
    termios.tcsetwinsize(theirs, (24, 80))
    with subprocess.Popen([sys.executable, "-c", script], stderr=theirs) as child:
        shown = os.read(ours, 1000) if select.select([ours], [], [], 60)[0] else b""
        child.kill()
    os.close(ours)
    os.close(theirs)
    assert b"0%|" in shown


def test_a_notebook_gets_a_progress_bar_and_a_table_and_can_interrupt():
    import nbclient
    import nbformat

    cells = [
        f"import hullspeed; hullspeed.sweep({CROSS!r}, hullspeed.synth(500))",
        # The interrupt button sends SIGINT. This presses it once there is a bar.
        f"""
import os, signal, threading, time, tqdm
def interrupt():
    while not tqdm.tqdm._instances:
        time.sleep(0.05)
    time.sleep(0.3)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt).start()
hullspeed.sweep({ENDLESS!r}, hullspeed.synth(), top=1)
""",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    table, stopped = nbclient.execute(notebook, allow_errors=True, timeout=60).cells
    assert "<th>sharpe</th>" in table.outputs[0].data["text/html"]
    assert stopped.outputs[-1].ename == "KeyboardInterrupt"
    assert "0%|" in str(stopped.outputs[:-1])
