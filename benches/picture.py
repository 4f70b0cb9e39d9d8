"""Tunes a run in a pseudo-terminal and draws its screen as docs/dashboard.png. Needs DejaVu Sans Mono."""

import pyte
from PIL import Image, ImageDraw, ImageFont

from common import ROOT, Terminal

COLUMNS, ROWS = 112, 32
WIDTH, HEIGHT, MARGIN = 12, 24, 16
INK, PAPER = "#d8dce2", "#14161a"
FONTS = {bold: ImageFont.truetype(f"DejaVuSansMono{'-Bold' * bold}.ttf", 20) for bold in [False, True]}
# The bits of a braille character, row by row.
DOTS = [(0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80)]


def paint(draw, x, y, cell):
    ink, paper = (usual if own == "default" else f"#{own}" for own, usual in [(cell.fg, INK), (cell.bg, PAPER)])
    if cell.reverse:
        ink, paper = paper, ink
    draw.rectangle([x, y, x + WIDTH - 1, y + HEIGHT - 1], paper)
    if cell.data == "▀":
        draw.rectangle([x, y, x + WIDTH - 1, y + HEIGHT // 2 - 1], ink)
    elif "\u2800" <= cell.data <= "\u28ff":
        for row, bits in enumerate(DOTS):
            for column in (column for column, bit in enumerate(bits) if ord(cell.data) & bit):
                draw.circle([x + 3 + 6 * column, y + 3 + 6 * row], 2, ink)
    else:
        draw.text([x, y], cell.data, ink, FONTS[cell.bold])


screen = pyte.Screen(COLUMNS, ROWS)
line = ["train", ROOT / "examples/beams.csv", *"--hidden 10 --algorithm sgd --lr 0.005 --momentum 0.5 --pace 100".split()]
with Terminal([*line, "--theme", "dark"], (COLUMNS, ROWS), pyte.ByteStream(screen).feed) as terminal:
    for keys, seconds in [("", 1.3), ("+++", 1.3), ("]]", 2.0)]:
        terminal.press(keys)
        terminal.read(seconds)
    image = Image.new("RGB", (COLUMNS * WIDTH + 2 * MARGIN, ROWS * HEIGHT + 2 * MARGIN), PAPER)
    for row in range(ROWS):
        for column in range(COLUMNS):
            paint(ImageDraw.Draw(image), MARGIN + column * WIDTH, MARGIN + row * HEIGHT, screen.buffer[row][column])
image.quantize(256).save(ROOT / "docs/dashboard.png", optimize=True)
