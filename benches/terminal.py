"""What the dashboard costs at 120×36: bytes, processor time and delays."""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import pyte

from common import ENDLESS, FRAME_END, SCRATCH, Terminal, epoch_seconds, nntop, processor_seconds, smooth_table


def trainers() -> list[int]:
    return [run["pid"] for run in nntop("runs") if run["pid"]]


def traffic(arguments: Sequence[object]) -> float:
    """Kilobytes a second while training, in the busiest view."""
    rates = []
    with Terminal(arguments) as terminal:
        terminal.read(5, until=FRAME_END)
        for view in "1234":
            terminal.press(view)
            terminal.read(0.5)
            rates.append(len(terminal.read(8)) / 8e3)
    return max(rates)


def at_rest(arguments: Sequence[object]) -> tuple[int, float]:
    with Terminal(arguments) as terminal:
        terminal.read(2)
        pids = [terminal.process.pid, *trainers()]
        before = processor_seconds(pids)
        return len(terminal.read(5)), (processor_seconds(pids) - before) / 5 * 100


def key_delays(terminal: Terminal, keys: str) -> str:
    """Milliseconds from each key until the screen has changed."""
    screen = pyte.Screen(120, 36)
    stream, delays = pyte.ByteStream(screen), []
    for key in keys * 10:
        stream.feed(terminal.read(0.13))
        before, began = screen.display[1:], time.monotonic()
        terminal.press(key)
        while screen.display[1:] == before:
            frame = terminal.read(5, until=FRAME_END)
            arrived = time.monotonic()
            stream.feed(frame)
        delays.append((arrived - began) * 1e3)
    return f"median {median(delays):.1f} ms, slowest {max(delays):.1f} ms"


def long_step() -> None:
    flags, _, _ = smooth_table("large", 60_000, 30, 1)
    line = ["train", *flags, "--hidden", 150, "--algorithm", "lm"]
    seconds = epoch_seconds(nntop(*line, "--epochs", 1))[0]
    with Terminal(line) as terminal:
        terminal.read(30, until=b"working")
        delays = key_delays(terminal, "+-")
        terminal.press(" ")
        began = time.monotonic()
        terminal.read(30, until=b"paused")
        print(f"in an lm step of {seconds:.0f} s: a key in a {delays}; paused after {(time.monotonic() - began) * 1e3:.0f} ms")


def watching(flags: Sequence[object]) -> float:
    """The trainer's time with a dashboard over its time with none, on a core of its own."""
    line = ["train", *flags, "--threads", 1, "--epochs", 3000, "--min-grad", 0]

    def watched() -> float:
        with Terminal(line) as terminal:
            terminal.read(60, until=b"Reached")
        return sum(epoch_seconds({"run": nntop("runs")[0]["run"]}))

    return median(watched() / sum(epoch_seconds(nntop(*line))) for _ in range(9))


def first_frame() -> float:
    with Terminal(["train", "momentum"]) as terminal:
        terminal.read(5, until=b"Tuning")
        return (time.monotonic() - terminal.began) * 1e3


def long_history() -> None:
    for epochs in [100, 10_000_000]:
        run = nntop("train", "parabola-gd", "--epochs", epochs, "--goal", 0, "--min-grad", 0)["run"]
        with Terminal(["attach", run]) as terminal:
            terminal.read(60, until=b"Verdict")
            delays = key_delays(terminal, "zx")
            status = Path(f"/proc/{terminal.process.pid}/status").read_text()
            megabytes = int(status.split("VmHWM:")[1].split()[0]) / 1e3
            print(f"{epochs:,} epochs: a zoom in a {delays}; the dashboard peaks at {megabytes:.0f} MB")
        (SCRATCH / run / "history.csv").unlink()


if __name__ == "__main__":
    table, _, _ = smooth_table("table", 4000, 8, 1)
    busy = [*table, "--hidden", 20, "--algorithm", "gdx"]
    print(f"a preset's first frame: {median(first_frame() for _ in range(11)):.0f} ms")
    sources: dict[str, list[object]] = {"momentum": ["momentum"], "8-20-1 under gdx": busy}
    for name, source in sources.items():
        usual, frugal = (traffic(["train", *source, *ENDLESS, *more]) for more in [[], ["--low-bandwidth"]])
        print(f"{name}: {usual:.1f} kB/s; with --low-bandwidth {frugal:.1f} kB/s")
    for state, line in [("paused", ["momentum", "--paused"]), ("finished", ["parabola", "--pace", "0"])]:
        print("{}: {} bytes in 5 s, {:.1f}% of a core".format(state, *at_rest(["train", *line])))
    with Terminal(["train", *busy, *ENDLESS]) as terminal:
        print(f"while training on every core: a key in a {key_delays(terminal, '2341')}")
    long_step()
    print(f"watching makes training take {watching(busy):.3f} times as long")
    long_history()
