"""Instructions and flash of a 2-8-1 net's C export on a Cortex-M4F. Needs gcc-arm-none-eabi and qemu-user."""

import itertools
import subprocess
import sys

import numpy as np

from common import BINARY, ENVIRONMENT, ROOT, SCRATCH, Floats, nntop

TABLE = ROOT / "examples/sensor.csv"
MOST_INSTRUCTIONS, MOST_BYTES = 1000, 2500
PROCESSOR = ["-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"]
LINKING = ["-nostartfiles", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
COMPILE = ["arm-none-eabi-gcc", "-O2", *PROCESSOR, *LINKING]
# It leaves by Linux's `exit`, which is what qemu-user emulates.
CALLER = """#include "net.h"
static const {real} rows[][2] = {{ {rows} }};
void _start(void) {{
    {real} answer[PREDICT_OUTPUT_COUNT];
    for (unsigned row = 0; row < sizeof rows / sizeof *rows; row++) {entry}(rows[row], answer);
    __asm__ volatile("movs r0, #0; movs r7, #1; svc #0");
}}
"""


def output_of(*line: object) -> str:
    words = [str(word) for word in line]
    return subprocess.run(words, cwd=SCRATCH, env=ENVIRONMENT, capture_output=True, text=True, check=True).stdout


def flash(entry: str) -> int:
    """Code, constants and initial data of the entry point, with all that it takes from the C library."""
    output_of(*COMPILE, f"-Wl,--entry={entry}", "net.c", "-lm", "-o", "alone.elf")
    text, data, *_ = output_of("arm-none-eabi-size", "alone.elf").splitlines()[1].split()
    return int(text) + int(data)


def instructions(entry: str, real: str, rows: Floats) -> list[int]:
    """For each row. qemu logs each instruction with its function, and a call is a stretch outside `_start`."""
    listed = ", ".join(f"{{{counts}, {celsius}}}" for counts, celsius in rows)
    (SCRATCH / "caller.c").write_text(CALLER.format(real=real, rows=listed, entry=entry))
    output_of(*COMPILE, "caller.c", "net.c", "-lm", "-o", "caller.elf")
    # qemu-user has no M profile. An A-profile core runs the same Thumb-2 and VFP instructions.
    stepwise = "-one-insn-per-tb" if "-one-insn-per-tb" in output_of("qemu-arm", "-h") else "-singlestep"
    output_of("qemu-arm", stepwise, "-d", "exec,nochain", "-D", "trace", "caller.elf")
    with open(SCRATCH / "trace") as trace:
        stretches = itertools.groupby(trace, lambda line: line.endswith(" _start\n"))
        counts = [sum(1 for _ in lines) for is_caller, lines in stretches if not is_caller]
    assert len(counts) == len(rows)
    return counts


def main() -> None:
    nntop("train", TABLE, "--hidden", 8, "--out", "sensor")
    rows = np.loadtxt(TABLE, delimiter=",", skiprows=1)[:40, :2]
    print("| Export | Entry point | Most instructions | Far out of range | Flash, bytes |")
    is_met = True
    for flags, entry in [
        ("", "predict"),
        ("--float32", "predict"),
        ("--float32", "predict_checked"),
        ("--float32 --derivatives", "predict"),
    ]:
        output_of(BINARY, "export", "sensor", "--out", "net.c", *flags.split())
        real = "float" if flags else "double"
        usual, far_out = (max(instructions(entry, real, some)) for some in [rows, rows[:4] * 1e4])
        size = flash(entry)
        print(f"| {flags or 'Doubles'} | {entry} | {usual:,} | {far_out:,} | {size:,} |")
        is_met &= flags != "--float32" or (usual <= MOST_INSTRUCTIONS and size <= MOST_BYTES)
    if not is_met:
        sys.exit(f"--float32 must take at most {MOST_INSTRUCTIONS} instructions and {MOST_BYTES} bytes")


if __name__ == "__main__":
    main()
