"""Works the dashboard in a pseudo-terminal, and films it as docs/dashboard.gif. Needs DejaVu Sans Mono."""

import shutil
import time
from functools import cache
from itertools import pairwise

import pyte
from PIL import Image, ImageDraw, ImageFont

from common import FRAME_END, ROOT, SCRATCH, Terminal

COLUMNS, ROWS = 112, 38
WIDTH, HEIGHT, MARGIN = 9, 18, 12
INK, PAPER = "#d8dce2", "#14161a"
FONTS = {bold: ImageFont.truetype(f"DejaVuSansMono{'-Bold' * bold}.ttf", 15) for bold in [False, True]}
# The bits of a braille character, row by row.
DOTS = [(0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80)]

# Each scene is a command line, and the keys to press with the seconds to film after each.
SCENES = [
    (["spirals", "--pace", "10"], [("", 6.0)]),
    (
        ["beams.csv", "--hidden", "8", "--algorithm", "adam", "--lr", "0.001", "--patience", "0", "--pace", "20"],
        [("", 3.0), ("+++", 3.0), ("+", 3.0), ("----", 4.0)],
    ),
]


@cache
def tile(cell: pyte.screens.Char) -> Image.Image:
    ink, paper = (usual if own == "default" else f"#{own}" for own, usual in [(cell.fg, INK), (cell.bg, PAPER)])
    if cell.reverse:
        ink, paper = paper, ink
    image = Image.new("RGB", (WIDTH, HEIGHT), paper)
    draw = ImageDraw.Draw(image)
    if cell.data == "▀":
        draw.rectangle([0, 0, WIDTH - 1, HEIGHT // 2 - 1], ink)
    elif "\u2800" <= cell.data <= "\u28ff":
        for row, bits in enumerate(DOTS):
            for column, bit in enumerate(bits):
                left, top = 1 + 4 * column, 1 + row * HEIGHT // 4
                if ord(cell.data) & bit:
                    draw.rectangle([left, top, left + 2, top + 2], ink)
    else:
        draw.text([0, 0], cell.data, ink, FONTS[cell.bold])
    return image


def picture(screen: pyte.Screen) -> Image.Image:
    image = Image.new("RGB", (COLUMNS * WIDTH + 2 * MARGIN, ROWS * HEIGHT + 2 * MARGIN), PAPER)
    for row in range(ROWS):
        for column in range(COLUMNS):
            image.paste(tile(screen.buffer[row][column]), (MARGIN + column * WIDTH, MARGIN + row * HEIGHT))
    return image


def film(line: list[str], keys: list[tuple[str, float]]) -> list[tuple[Image.Image, int]]:
    """Each frame with its milliseconds. They are drawn afterwards, which leaves the processor to nntop."""
    chunks = []
    with Terminal(["train", *line, "--theme", "dark"], (COLUMNS, ROWS)) as terminal:
        chunks.append((terminal.read(30, until=b"Tuning"), time.monotonic()))
        for pressed, seconds in keys:
            terminal.press(pressed)
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                chunks.append((terminal.read(0.1), time.monotonic()))
    screen = pyte.Screen(COLUMNS, ROWS)
    stream = pyte.ByteStream(screen)
    frames, waiting = [], b""
    for (chunk, began), (_, ended) in pairwise(chunks):
        whole, _, waiting = (waiting + chunk).rpartition(FRAME_END)
        stream.feed(whole)
        frames.append((picture(screen), round((ended - began) * 1000)))
    return frames


shutil.copy(ROOT / "examples/beams.csv", SCRATCH)
images, lengths = zip(*(frame for scene in SCENES for frame in film(*scene)))
# One palette for all, so that a frame holds only what has changed.
samples = images[:: len(images) // 12]
sheet = Image.new("RGB", (images[0].width, images[0].height * len(samples)))
for at, sample in enumerate(samples):
    sheet.paste(sample, (0, at * sample.height))
palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
first.save(ROOT / "docs/dashboard.gif", save_all=True, append_images=rest, duration=list(lengths), loop=0, optimize=True)
