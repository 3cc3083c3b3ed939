"""Draws screens as titled windows in one SVG. Each has its own dark ground, so that it reads on any page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby

from .screen import Row, Style

CELL, LINE, PADDING, TITLE, GAP = 7, 15, 10, 26, 8
GROUND, BAR, BORDER, INK = "#0d1117", "#262c36", "#3d444d", "#e6edf3"
FONT = "ui-monospace,SFMono-Regular,Menlo,Consolas,'DejaVu Sans Mono','Liberation Mono',monospace"
#: The quarters of a cell that each block character fills, in reading order. Fonts would leave gaps between them.
BLOCKS = {"█": "0123", "▀": "01", "▄": "23", "▌": "02", "▐": "13", "▘": "0", "▝": "1", "▛": "012", "▜": "013"}
#: Characters that common fonts lack, and the nearest that they have.
LOOK_ALIKES = str.maketrans("⎿", "└")


@dataclass(frozen=True)
class Window:
    title: str
    rows: Sequence[Row]

    @property
    def height(self) -> int:
        return TITLE + 2 * PADDING + LINE * len(self.rows)


def draw(stacks: Sequence[Sequence[Window]], columns: int) -> str:
    """The stacks stand side by side, and the last window of each reaches the bottom."""
    width = CELL * columns + 2 * PADDING
    height = max(sum(window.height + GAP for window in stack) - GAP for stack in stacks)
    size = f'width="{len(stacks) * (width + GAP) - GAP}" height="{height}"'
    box = f'viewBox="0 0 {len(stacks) * (width + GAP) - GAP} {height}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {box} font-family="{FONT}" font-size="11.6" fill="{INK}">',
        "<style>text{white-space:pre}</style>",
    ]
    for number, stack in enumerate(stacks):
        top = 0
        for window in stack:
            parts.append(f'<g transform="translate({number * (width + GAP)} {top})">')
            parts += _window(window, width, height - top if window is stack[-1] else window.height)
            parts.append("</g>")
            top += window.height + GAP
    return "\n".join([*parts, "</svg>\n"])


def _window(window: Window, width: int, height: int) -> Iterator[str]:
    yield f'<rect x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="6" fill="{GROUND}" stroke="{BORDER}"/>'
    yield f'<path d="M1 {TITLE}V6q0-5 5-5H{width - 6}q5 0 5 5V{TITLE}z" fill="{BAR}"/>'
    font = 'font-family="system-ui,sans-serif" font-size="13" font-weight="bold"'
    yield f'<text x="{PADDING}" y="18" {font}>{escape(window.title)}</text>'
    for number, row in enumerate(window.rows):
        yield from _row(row, TITLE + PADDING + LINE * number)


def _row(row: Row, top: int) -> Iterator[str]:
    placed = [(PADDING + CELL * column, character, style) for column, (character, style) in enumerate(row)]
    for background, group in groupby(placed, lambda cell: cell[2].background):
        if background and (cells := list(group)):
            yield f'<path d="M{cells[0][0]} {top}h{CELL * len(cells)}v{LINE}H{cells[0][0]}z" fill="{background}"/>'
    # A symbol may come from a font of another width, so each is placed on its own.
    for (style, _), group in groupby(placed, lambda cell: (cell[2], cell[1].isascii() or cell[0])):
        cells = list(group)
        text = "".join(character for _, character, _ in cells)
        left = cells[0][0] + CELL * (len(text) - len(text.lstrip()))
        if text := text.strip():
            yield _run(text.translate(LOOK_ALIKES), style, left, top)


def _run(text: str, style: Style, left: int, top: int) -> str:
    look = f' fill="{style.colour}"' * bool(style.colour) + ' opacity=".65"' * style.dim
    if text in BLOCKS:
        corners = [divmod(int(quarter), 2) for quarter in BLOCKS[text]]
        square = f"h{CELL / 2}v{LINE / 2}h-{CELL / 2}z"
        path = "".join(f"M{left + x * CELL / 2:g} {top + y * LINE / 2:g}{square}" for y, x in corners)
        return f'<path d="{path}" shape-rendering="crispEdges"{look}/>'
    look += ' font-weight="bold"' * style.bold + f' textLength="{CELL * len(text)}"' * (len(text) > 1)
    return f'<text x="{left}" y="{top + 11}"{look}>{escape(text, quote=False)}</text>'
