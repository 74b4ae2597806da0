"""The package in a process of its own: its command, stubs, imports, signals and threads."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import sensemble

ROOT = Path(__file__).parents[2]
# Without River and scikit-learn, which are slow to import.
ALONE = "import sys; sys.modules.update(river=None, sklearn=None); import numpy as np, sensemble\n"


def python(*arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    return subprocess.run(
        [sys.executable, *arguments],
        check=False,
        env=environment,
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=120,
    )


def assert_passes(*arguments):
    done = python(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_command_is_the_binarys(command):
    assert python("-m", "sensemble", "--help").stdout.split() == command("--help").stdout.decode().split()
    failed = python("-m", "sensemble", "run", "nowhere.csv")
    assert failed.returncode == 1 and failed.stderr.startswith("error: nowhere.csv")


def test_the_stubs_agree_with_the_native_module():
    assert_passes("-m", "mypy.stubtest", "sensemble._native", "--mypy-config-file", "pyproject.toml")


def test_every_public_name_is_there():
    assert all(hasattr(sensemble, name) for name in sensemble.__all__)


def test_neither_river_nor_scikit_learn_is_needed():
    assert_passes(
        "-c", ALONE + "assert sensemble.Classifier().fit([[0], [1]] * 99, ['a', 'b'] * 99).predict([[0]]) == 'a'"
    )


@pytest.mark.parametrize(
    "call",
    [
        "sensemble.Regressor().fit(np.broadcast_to(1.0, (10**8, 3)), np.broadcast_to(1.0, 10**8))",
        "sensemble.run(np.random.default_rng(0).normal(size=(10**6, 8)), target=[f'x{n}' for n in range(7)], progress=start)",
    ],
)
def test_a_long_call_lets_another_thread_run_and_answers_its_ctrl_c(call):
    script = f"""
import signal, threading
timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
def start(stage, done):
    assert stage != "Writing"
timer.start()
try:
    {call}
except KeyboardInterrupt:
    sys.exit(0)
sys.exit("it ran to the end")
"""
    assert_passes("-c", ALONE + script)


@pytest.mark.parametrize("stage", ["Reading", "Looking back"])
def test_ctrl_c_is_heard_between_reports_of_progress(stage):
    script = f"""
import signal, threading
rows, stages = np.random.default_rng(0).normal(size=(500_000, 8)), []
rows = rows if "{stage}" != "Reading" else [rows] * 4
def listen(stage, done):
    stages.append(stage)
    if stage == "{stage}":
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
try:
    sensemble.run(rows, progress=listen)
except KeyboardInterrupt:
    sys.exit(0 if stages[-1] == "{stage}" else stages[-1])
sys.exit("it ran to the end")
"""
    assert_passes("-c", ALONE + script)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_forked_child_has_threads_of_its_own():
    script = """
import os, signal
rows = np.random.default_rng(0).normal(size=(200, 3))
sensemble.run(rows)
if (child := os.fork()) == 0:
    signal.alarm(30)
    sensemble.run(rows)
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0
"""
    assert_passes("-c", ALONE + script)
