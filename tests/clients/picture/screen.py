"""Reads a screen that tmux captured, with its escape sequences, into rows of styled characters."""

import re
from dataclasses import dataclass, replace

#: The terminal's own sixteen colours, as a dark theme has them.
PALETTE = (
    *("#484f58", "#ff7b72", "#3fb950", "#d29922", "#58a6ff", "#bc8cff", "#39c5cf", "#b1bac4"),
    *("#6e7681", "#ffa198", "#56d364", "#e3b341", "#79c0ff", "#d2a8ff", "#56d4dd", "#ffffff"),
)


@dataclass(frozen=True)
class Style:
    """An empty colour is the terminal's default."""

    colour: str = ""
    background: str = ""
    bold: bool = False
    dim: bool = False


Row = list[tuple[str, Style]]


def parse(screen: str) -> list[Row]:
    rows: list[Row] = [[]]
    style = Style()
    for codes, character in re.findall(r"(?s)\x1b\[([\d;]*)m|\x1b\].*?\x1b\\|(.)", screen):
        if character == "\n":
            rows.append([])
        elif character:
            rows[-1].append((character, style))
        elif codes:
            style = _apply(style, [int(code) for code in codes.split(";")])
    return rows


def text_of(row: Row) -> str:
    return "".join(character for character, _ in row)


def between(rows: list[Row], first: str, last: str) -> list[Row]:
    """From the first row that holds the words `first`, to the next one that holds `last`."""
    start = next((index for index, row in enumerate(rows) if first in text_of(row)), len(rows))
    for end in range(start, len(rows)):
        if last in text_of(rows[end]):
            return rows[start : end + 1]
    raise SystemExit("\n".join([f"the screen has nothing from {first!r} to {last!r}:", *map(text_of, rows)]))


def _apply(style: Style, codes: list[int]) -> Style:
    while codes:
        match codes:
            case [38, 5, number, *codes]:
                style = replace(style, colour=_numbered(number))
            case [48, 5, number, *codes]:
                style = replace(style, background=_numbered(number))
            case [38, 2, red, green, blue, *codes]:
                style = replace(style, colour=_hex(red, green, blue))
            case [48, 2, red, green, blue, *codes]:
                style = replace(style, background=_hex(red, green, blue))
            case [code, *codes] if code // 10 in (3, 9) and code % 10 < 8:
                style = replace(style, colour=PALETTE[code % 10 + 8 * (code >= 90)])
            case [code, *codes]:
                style = {
                    0: Style(),
                    1: replace(style, bold=True),
                    2: replace(style, dim=True),
                    39: replace(style, colour=""),
                    49: replace(style, background=""),
                }.get(code, style)
    return style


def _numbered(number: int) -> str:
    """One of a terminal's 256 colours: the palette, a cube of six levels, then greys."""
    if number < 16:
        return PALETTE[number]
    if number >= 232:
        return _hex(*[8 + 10 * (number - 232)] * 3)
    levels = [(number - 16) // step % 6 for step in (36, 6, 1)]
    return _hex(*(level and 55 + 40 * level for level in levels))


def _hex(*channels: int) -> str:
    return f"#{bytes(channels).hex()}"
