"""The dashboard at 200×50 over quick and slow links: through a throttled relay, and a real ssh through that.

Needs sshd, which it starts on 127.0.0.1 with keys of its own. As root, sshd needs the folder /run/sshd.
"""

import os
import re
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Queue
from statistics import median
from threading import Thread

import pyte

from common import ENDLESS, FRAME_END, SCRATCH, Terminal, processor_seconds, smooth_table

SIZE = (200, 50)
PICTURES = ["Predictions", "Hidden units", "Weights", "Residuals"]


class Relay:
    """A link of `rate` bytes a second. Like SSH it takes all that it is given, and hides its queue."""

    def __init__(self, rate: float, round_trip: float) -> None:
        self.rate, self.round_trip = rate, round_trip
        self.waits: list[float] = []

    def join(self, near: int, far: int) -> None:
        for source, sink, rate in [(far, near, self.rate), (near, far, float("inf"))]:
            queue: Queue[tuple[float, bytes]] = Queue()
            Thread(target=self.take, args=(source, queue, rate), daemon=True).start()
            Thread(target=self.give, args=(queue, sink), daemon=True).start()

    def take(self, source: int, queue: Queue[tuple[float, bytes]], rate: float) -> None:
        drained = 0.0
        with suppress(OSError):
            while data := os.read(source, 1400):
                drained = max(drained, time.monotonic()) + len(data) / rate
                self.waits.append(drained - time.monotonic())
                queue.put((drained + self.round_trip / 2, data))
        queue.put((0, b""))

    def give(self, queue: Queue[tuple[float, bytes]], sink: int) -> None:
        with suppress(OSError):
            while (packet := queue.get())[1]:
                time.sleep(max(0, packet[0] - time.monotonic()))
                os.write(sink, packet[1])
            if not os.isatty(sink):
                with socket.socket(fileno=os.dup(sink)) as end:
                    end.shutdown(socket.SHUT_WR)


@contextmanager
def sshd() -> Iterator[int]:
    """The port of a server that lets this user in by a new key."""
    for key in ["host", "user"]:
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", SCRATCH / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        port = vacant.getsockname()[1]
    (SCRATCH / "known").write_text(f"bench {(SCRATCH / 'host.pub').read_text()}")
    options = ["ListenAddress=127.0.0.1", f"AuthorizedKeysFile={SCRATCH}/user.pub", "StrictModes=no", "PidFile=none"]
    options += ["PasswordAuthentication=no", "KbdInteractiveAuthentication=no"]
    line = ["/usr/sbin/sshd", "-D", "-f", "/dev/null", "-h", f"{SCRATCH}/host", "-p", str(port)]
    server = subprocess.Popen(line + [f"-o{option}" for option in options])
    try:
        time.sleep(1)
        yield port
    finally:
        server.terminate()
        server.wait()


@contextmanager
def through(relay: Relay, port: int | None, arguments: Sequence[object]) -> Iterator[Terminal]:
    """nntop behind the relay, and with a `port` behind ssh too."""
    if port is None:
        near, far = socket.socketpair()
        with near, far, Terminal(arguments, SIZE) as terminal:
            relay.join(far.fileno(), terminal.master)
            terminal.line = near.fileno()
            yield terminal
        return
    with socket.create_server(("127.0.0.1", 0)) as door, socket.create_connection(("127.0.0.1", port)) as far:
        options = [f"UserKnownHostsFile={SCRATCH}/known", "HostKeyAlias=bench", "IdentitiesOnly=yes", "BatchMode=yes"]
        ssh = ["ssh", "-tt", "-F", "none", "-i", f"{SCRATCH}/user", "-p", str(door.getsockname()[1])]
        with Terminal(arguments, SIZE, [*ssh, *(f"-o{option}" for option in options), "127.0.0.1"]) as terminal:
            near, _ = door.accept()
            for end in [near, far]:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            relay.join(near.detach(), far.fileno())
            yield terminal


def changes(before: bytes, seen: bytes) -> dict[str, int]:
    """In how many batches the epoch, and the inside of each picture, changed."""
    screen = pyte.Screen(*SIZE)
    stream = pyte.ByteStream(screen)
    stream.feed(before)
    parts = {"epoch": [(x, 0) for x in range(SIZE[0] // 2, SIZE[0])]}
    lines = screen.display
    for top, line in enumerate(lines):
        for box in re.finditer(f"╭ ({'|'.join(PICTURES)}).*?╮", line):
            bottom = next((y for y in range(top, SIZE[1]) if lines[y][box.start()] == "╰"), top)
            parts[box[1]] = [(x, y) for y in range(top + 1, bottom) for x in range(*box.span())]
    counts = dict.fromkeys(parts, 0)
    shown = {name: [screen.buffer[y][x] for x, y in cells] for name, cells in parts.items()}
    for batch in seen.split(FRAME_END):
        stream.feed(batch)
        for name, cells in parts.items():
            now = [screen.buffer[y][x] for x, y in cells]
            counts[name] += now != shown[name]
            shown[name] = now
    return counts


def rates(before: bytes, seen: bytes, seconds: float) -> str:
    moves = ", ".join(f"{name} {count / seconds:.1f}" for name, count in changes(before, seen).items())
    return f"{len(seen) / seconds / 1e3:.1f} kB/s; changes a second: {moves}"


def key_delay(terminal: Terminal) -> float:
    """Milliseconds from a key until its notice shows."""
    began = time.monotonic()
    terminal.press("v")
    terminal.read(60, until=b"verdict")
    delay = (time.monotonic() - began) * 1e3
    terminal.press("1")
    terminal.read(2)
    return delay


def training(relay: Relay, port: int | None, arguments: Sequence[object]) -> str:
    with through(relay, port, ["train", *arguments, *ENDLESS]) as terminal:
        # The boxes are found on the first screen, which a slow link takes seconds to bring.
        before = terminal.read(60, until=b"Weights") + terminal.read(12)
        seen = terminal.read(8)
        delays = [key_delay(terminal) for _ in range(5)]
        queue = f"longest queue {max(relay.waits):.2f} s; a key in {median(delays):.0f} ms, at worst {max(delays):.0f}"
    return f"{rates(before, seen, 8)}; {queue}"


def playback(arguments: Sequence[object]) -> str:
    with Terminal(["train", *arguments], SIZE) as terminal:
        before = terminal.read(120, until=b"Verdict") + terminal.read(1)
        spent = processor_seconds([terminal.process.pid])
        terminal.press("p")
        seen = terminal.read(4)
        spent = processor_seconds([terminal.process.pid]) - spent
    return f"{rates(before, seen, 4)}; {spent / seen.count(FRAME_END) * 1e3:.1f} ms of processor a frame"


def frame_cost(arguments: Sequence[object]) -> str:
    with Terminal(["train", *arguments, *ENDLESS], SIZE) as terminal:
        terminal.read(60, until=b"Weights")
        spent = processor_seconds([terminal.process.pid])
        frames = terminal.read(8).count(FRAME_END)
        spent = processor_seconds([terminal.process.pid]) - spent
    return f"{frames / 8:.1f} frames a second, each of {spent / frames * 1e3:.1f} ms of processor"


if __name__ == "__main__":
    # Small batches, a high rate and weight decay keep every picture on the move.
    restless = ["--algorithm", "adam", "--set", "batch=16", "--set", "decay=1e-3", "--lr", 0.05, "--pace", 0, "--threads", 1]
    spirals = ["spirals", *restless]
    table = [*smooth_table("table", 4000, 8, 1)[0], "--hidden", 20, *restless]
    for name, source in {"spirals": spirals, "8-20-1": table}.items():
        print(f"{name}: {frame_cost(source)}", flush=True)
        print(f"{name}, played back: {playback([*source, '--epochs', 300, '--patience', 0, '--goal', 0])}", flush=True)
    print(f"8-20-1, quick relay: {training(Relay(1e7, 0.02), None, table)}", flush=True)
    print(f"--low-bandwidth, quick relay: {training(Relay(1e7, 0.02), None, [*spirals, '--low-bandwidth'])}", flush=True)
    with sshd() as ssh_port:
        for rate, round_trip in [(1e7, 0.02), (1e5, 0.05), (6e3, 0.1)]:
            for way, port in {"relay": None, "ssh": ssh_port}.items():
                link = f"{rate / 1e3:,.0f} kB/s and {round_trip * 1e3:.0f} ms"
                print(f"spirals, {way}, {link}: {training(Relay(rate, round_trip), port, spirals)}", flush=True)
