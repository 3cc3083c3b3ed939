"""Plays the scene in a seal, and draws the parts of its screens that tell the story."""

import json
import os
import sys
import tempfile
from pathlib import Path

from harness.install import cache_folder, install
from harness.runner import ROOT, pack_kit
from harness.seal import Seal, missing_packages

from .scene import COLUMNS, COMMAND, SCREENS
from .screen import Row, between, parse
from .svg import Window, draw

PICTURE = ROOT / "docs/images/failover.svg"


def main() -> None:
    if missing := missing_packages():
        sys.exit(f"install these packages first: {' '.join(missing)}")
    claude, carry, codex = _play()
    left_out = parse("\x1b[2m  [the rest of carry's prompt is left out]\n")
    prompt, work = between(codex, "OpenAI Codex", "under Next step"), between(codex, "Explored", "floats.")
    first = Window(f"1. {COMMAND}: Claude Code meets its limit", between(claude, "Claude Code v", "reached."))
    second = Window("2. carry hands over, with no key pressed", between(carry, "was stopped", "Going on in"))
    third = Window("3. Codex does the request that was left open", prompt + left_out + work)
    PICTURE.write_text(draw([[first, second], [third]], COLUMNS), encoding="utf-8")
    print(f"wrote {PICTURE.relative_to(ROOT)}")


def _play() -> list[list[Row]]:
    os.umask(0o022)
    cache = cache_folder()
    with tempfile.TemporaryDirectory(prefix="carry-picture-") as folder:
        scratch = Path(folder)
        seal = Seal(pack_kit(scratch / "kit"), cache, install(cache))
        with (scratch / "output").open("wb") as output:
            failed = seal.start(scratch, ["python3", "-u", "-m", "unittest", "picture.scene"], output).wait()
        if failed:
            sys.exit((scratch / "output").read_text(errors="replace"))
        return [parse(screen) for screen in json.loads((scratch / "home/dev" / SCREENS).read_text())]
