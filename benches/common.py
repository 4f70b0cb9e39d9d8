"""What the benchmarks share: the binary, a scratch folder, made-up tables and a pseudo-terminal."""

import csv
import fcntl
import json
import os
import pty
import re
import select
import shlex
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("NNTOP", ROOT / "target/release/nntop")
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
# A state folder of its own keeps these runs out of the user's `nntop runs`.
ENVIRONMENT = {**os.environ, "XDG_STATE_HOME": str(SCRATCH / "state")}
FRAME_END = b"\x1b[?2026l"
ENDLESS = ["--epochs", "1e9", "--min-grad", "0", "--patience", "0", "--goal", "0"]


def nntop(*arguments: object) -> Any:
    """The JSON that a command prints."""
    line = [BINARY, *map(str, arguments), "--json"]
    done = subprocess.run(line, capture_output=True, text=True, cwd=SCRATCH, env=ENVIRONMENT, check=False)
    if not done.stdout:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


@dataclass(frozen=True)
class Usage:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: str


def usage_of(*arguments: object) -> Usage:
    """What a whole command takes. GNU time measures, as a child of this process would inherit its size."""
    line = [str(word) for word in ["time", "-f", "%e %U %S %M", "-o", SCRATCH / "usage", BINARY, *arguments]]
    done = subprocess.run(line, capture_output=True, text=True, cwd=SCRATCH, env=ENVIRONMENT, check=True)
    seconds, user, system, kibibytes = map(float, (SCRATCH / "usage").read_text().split())
    # GNU time counts in hundredths.
    return Usage(seconds, max(user + system, 0.01), kibibytes * 1024 / 1e6, done.stdout)


def processor_seconds(pids: list[int]) -> float:
    fields = [Path(f"/proc/{pid}/stat").read_text().rsplit(")")[1].split() for pid in pids]
    return sum(int(own[11]) + int(own[12]) for own in fields) / os.sysconf("SC_CLK_TCK")


def epoch_seconds(summary: dict[str, Any]) -> Floats:
    with open(SCRATCH / summary["run"] / "history.csv") as history:
        return np.diff([float(row["seconds"]) for row in csv.DictReader(history)])


def smooth_table(name: str, rows: int, inputs: int, outputs: int) -> tuple[list[object], Floats, Floats]:
    """Inputs uniform on ±1 and smooth targets with a little noise: the flags to train on them, x and y."""
    rng = np.random.default_rng(1)
    x = rng.uniform(-1, 1, (rows, inputs))
    waves = np.sin(x @ rng.normal(0, 2 / inputs**0.5, (inputs, 12)) + rng.uniform(0, 6, 12))
    y = waves @ rng.normal(0, 0.3, (12, outputs)) + rng.normal(0, 0.01, (rows, outputs))
    header = ",".join([f"in{i}" for i in range(inputs)] + [f"out{k}" for k in range(outputs)])
    path = SCRATCH / f"{name}.csv"
    np.savetxt(path, np.hstack([x, y]), fmt="%.8f", delimiter=",", header=header, comments="")
    flags: list[object] = [path, "--target", f"{inputs + 1}-{inputs + outputs}", "--split", "none", "--scale", "none"]
    return flags, x, y


class Terminal:
    """nntop in a pseudo-terminal with true colour, on this machine or by way of an `ssh` command."""

    def __init__(self, arguments: Sequence[object], size: tuple[int, int] = (120, 36), ssh: Sequence[str] = ()) -> None:
        self.master, slave = pty.openpty()
        # Where it is read and typed on, which may be the other end of a relay.
        self.line = self.master
        self.unanswered = b""
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        variables = {name: ENVIRONMENT[name] for name in ["PATH", "XDG_STATE_HOME"]}
        variables |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        command = [str(BINARY), *map(str, arguments)]
        if ssh:
            settings = [f"{name}={value}" for name, value in variables.items()]
            command = [*ssh, shlex.join(["env", "-i", "-C", str(SCRATCH), *settings, *command])]
        self.began = time.monotonic()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], stdin=slave, stdout=slave, stderr=slave, cwd=SCRATCH, env=variables
        )
        os.close(slave)

    def answer(self, data: bytes) -> None:
        """Tells where the cursor is when asked, as a real terminal does."""
        *asked, rest = re.split(rb"\x1b\[(\d+;\d+)H\x1b\[6n", self.unanswered + data)
        self.unanswered = rest[-16:]
        for place in asked[1::2]:
            os.write(self.line, b"\x1b[" + place + b"R")

    def read(self, seconds: float, until: bytes | None = None) -> bytes:
        """The bytes that come within `seconds`, or up to the moment that `until` is among them."""
        seen, deadline = b"", time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self.line], [], [], left)[0]:
                if not (data := os.read(self.line, 1 << 16)):
                    raise ConnectionError("the relay has closed")
                self.answer(data)
                seen += data
                if until and until in seen[-len(data) - len(until) :]:
                    return seen
        if until:
            raise TimeoutError(f"{until!r} did not appear")
        return seen

    def press(self, keys: str) -> None:
        os.write(self.line, keys.encode())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.press("q")
        try:
            self.read(60)
        except OSError:
            pass  # The program has left, and closed its end.
        self.process.wait()
        os.close(self.master)
