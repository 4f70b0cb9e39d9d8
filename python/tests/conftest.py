import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

COMMAND = Path(sys.executable).with_name("nntop")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


class Command:
    """The `nntop` command that the wheel installed."""

    path = COMMAND

    def __call__(self, line):
        done = subprocess.run([COMMAND, *line.split()], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, line):
        return json.loads(self(f"{line} --json"))

    def frame(self, line):
        """Through JSON, whose numbers Python reads exactly."""
        return pd.DataFrame(map(json.loads, self(f"{line} --json").splitlines()))


@pytest.fixture
def command():
    return Command()


@pytest.fixture
def plants(own_folder):
    """Made-up, with text, truth values, missing cells and groups. It is in plants.csv too."""
    rng = np.random.default_rng(1)
    rows = 240
    frame = pd.DataFrame(
        {
            "plot": np.repeat([f"p{number}" for number in range(40)], 6),
            "soil": rng.choice(["clay", "loam", "sand, fine"], rows),
            "shaded": rng.random(rows) < 0.3,
            "water": rng.uniform(0, 2, rows),
            "weeks": rng.integers(4, 30, rows),
        }
    )
    growth = np.sin(1.5 * frame.water) * frame.weeks * (1 + (frame.soil == "loam")) - 3 * frame.shaded
    frame["height"] = 10 + growth + rng.normal(0, 1, rows)
    frame.loc[::17, "water"] = np.nan
    frame.loc[::23, "soil"] = None
    frame.to_csv("plants.csv", index=False)
    return frame
