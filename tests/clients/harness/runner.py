"""Runs carry's tests against the real clients, each test in a seal of its own."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .install import cache_folder, install
from .seal import Seal, missing_packages
from .waiting import DEADLINE

SUITE = Path(__file__).resolve().parents[1]
ROOT = SUITE.parents[1]


@dataclass(frozen=True)
class Run:
    """One run of the suite."""

    seal: Seal
    scratch: Path
    tries: int
    verbose: bool

    def test(self, name: str) -> bool:
        for attempt in range(1, self.tries + 1):
            began = time.monotonic()
            passed, output = self._attempt(name, self.scratch / f"{name}-{attempt}")
            verdict = "ok" if passed else "FAILED" if attempt == self.tries else "failed, trying again"
            details = f"\n{output}" if self.verbose or not passed else ""
            print(f"{name} ... {verdict} ({time.monotonic() - began:.0f} s){details}", flush=True)
            if passed:
                return True
        return False

    def _attempt(self, name: str, folder: Path) -> tuple[bool, str]:
        folder.mkdir()
        with (folder / "output").open("wb") as output:
            process = self.seal.start(folder, ["python3", "-u", "-m", "unittest", name], output)
            try:
                passed = process.wait(timeout=4 * DEADLINE) == 0
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
                passed = False
        return passed, (folder / "output").read_text(errors="replace")


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/clients/run", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="run only the tests whose name matches this pattern")
    parser.add_argument("--list", action="store_true", help="name the tests and run none")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 4), help="tests to run at once")
    parser.add_argument("--tries", type=int, default=2, help="how often a test may be run before it counts as failed")
    parser.add_argument("--keep", action="store_true", help="keep the scratch homes, with their request logs")
    parser.add_argument("--verbose", action="store_true", help="show screens and requests of passing tests too")
    options = parser.parse_args()

    names = [name for name in _test_names() if re.search(options.filter, name)]
    if not names:
        parser.error(f"no test matches {options.filter!r}; --list names them")
    if options.list:
        print(*names, sep="\n")
        return 0
    if sys.platform != "linux":
        parser.error("the tests are sealed by Linux namespaces, so they need Linux")
    if missing := missing_packages():
        parser.error(f"install these packages first: {' '.join(missing)}")

    os.umask(0o022)
    cache = cache_folder()
    path = install(cache)
    scratch = Path(tempfile.mkdtemp(prefix="carry-clients-"))
    try:
        run = Run(Seal(pack_kit(scratch / "kit"), cache, path), scratch, options.tries, options.verbose)
        pool = ThreadPoolExecutor(options.jobs)
        try:
            results = dict(zip(names, pool.map(run.test, names), strict=True))
        finally:
            pool.shutdown(cancel_futures=True)
    finally:
        if options.keep:
            print(f"kept {scratch}")
        else:
            shutil.rmtree(scratch, ignore_errors=True)
    failed = [name for name, passed in results.items() if not passed]
    print(*(f"failed: {name}" for name in failed), f"{len(names) - len(failed)} passed, {len(failed)} failed", sep="\n")
    return 1 if failed else 0


def _test_names() -> list[str]:
    def flatten(suite: unittest.TestSuite) -> Iterator[str]:
        for test in suite:
            yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test.id()]

    loader = unittest.TestLoader()
    names = list(flatten(loader.discover(str(SUITE))))
    if loader.errors:
        raise SystemExit("\n".join(map(str, loader.errors)))
    return names


def pack_kit(kit: Path) -> Path:
    """Copies what the tests need to where the sealed user can read it, and no later build or edit can change it."""
    (kit / "bin").mkdir(parents=True)
    shutil.copy(os.environ.get("CARRY_BIN") or _build_carry(), kit / "bin/carry")
    for folder in ("tests/clients", "frontends", ".claude-plugin"):
        if (ROOT / folder).exists():
            litter = shutil.ignore_patterns("node_modules", "__pycache__", ".*_cache")
            shutil.copytree(ROOT / folder, kit / "repository" / folder, ignore=litter)
    subprocess.run(["chmod", "-R", "a+rX", kit], check=True)
    return kit


def _build_carry() -> str:
    command = ["cargo", "build", "--workspace", "--bin", "carry", "--message-format=json-render-diagnostics"]
    build = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False)
    if build.returncode:
        raise SystemExit("carry does not build")
    return next(str(path) for line in build.stdout.splitlines() if (path := json.loads(line).get("executable")))
