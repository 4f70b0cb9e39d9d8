"""A fit among other threads and processes."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import nbclient
import nbformat
import pandas as pd
import pytest

import nntop
from nntop import _progress

ENDLESS = {"algorithm": "sgd", "epochs": 10**12, "patience": 0, "min_grad": 0}
ROOT = Path(__file__).parents[2]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_command_steers_a_fit_while_python_goes_on(plants, command):
    with ThreadPoolExecutor() as pool:
        fit = pool.submit(nntop.train, plants, out="run", time=60, **ENDLESS)
        eventually(Path("run/.control").exists)
        command("set run lr=0.002")
        command("stop run")
        assert fit.result().summary["stop"] == "user"
    assert "0.002" in Path("run/tuning.ron").read_text()


@pytest.mark.parametrize(
    "call", ["train(data, **endless)", "train(data, out='run', **endless)", "auto(data, effort=999)"]
)
def test_ctrl_c_stops_a_fit(call, plants, command):
    program = f"import nntop; data = 'plants.csv'; endless = {ENDLESS}; nntop.{call[:-1]}, progress=True)"
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE, text=True) as child:
        try:
            next(line for line in child.stderr if re.match(r"epoch|\d+/", line))
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")
        finally:
            child.kill()
    assert [run["state"] for run in command.json("runs")] == (["interrupted"] if "out" in call else [])


def test_a_line_of_progress_that_comes_too_soon_is_shown_later(monkeypatch, capsys):
    clock = iter([0.0, 0.0, 0.0, 1.0, 6.0, 6.0])
    monkeypatch.setattr(_progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with _progress.progress_line(True, "") as show:
        for text in ("Loading", "0/9 done", "0/9 done", "0/9 done"):
            show(text)
    assert capsys.readouterr().err == "Loading\n0/9 done\n"


def test_a_notebook_shows_progress(plants):
    cell = nbformat.v4.new_code_cell(f"import nntop; nntop.train('plants.csv', out='run', time=2.5, **{ENDLESS});")
    shown = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *others):
            shown.append(message["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(message, *others)

    Client(nbformat.v4.new_notebook(cells=[cell])).execute()
    assert any(text.startswith("epoch") and "nntop attach" in text for text in shown)


def rmse_on_plants():
    return nntop.train(pd.read_csv("plants.csv"), hidden=3).summary["metrics"]["test"]["rmse"]


def test_a_forked_process_trains_too(plants):
    expected = rmse_on_plants()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(rmse_on_plants).get(timeout=60) == expected


def test_the_command_starts_its_trainers_whatever_lies_in_the_folder(command):
    Path("nntop.py").write_text("raise SystemExit(9)")
    Path("signal.py").write_text("raise SystemExit(9)")
    command("train xor --detach --out run")
    eventually(lambda: command.json("runs")[0]["state"] == "finished")
    assert subprocess.run([command.path, "train", "absent.csv"], capture_output=True, check=False).returncode == 2


def test_too_little_memory_is_a_plain_error_of_the_command(plants, command):
    script = 'ulimit -v 600000; exec "$0" --threads 1 train plants.csv --inputs water --hidden 3000 --algorithm bfg'
    ran = subprocess.run(["sh", "-c", script, command.path], capture_output=True, check=False)
    assert (ran.returncode, b"error: out of memory" in ran.stderr) == (1, True)


def test_the_manuals_examples_run():
    os.symlink(ROOT / "examples", "examples")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})  # noqa: S102
