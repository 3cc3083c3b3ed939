#!/usr/bin/env python3
"""Installs carry as a user would, outside the checkout and with a scratch home, and runs its main job."""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

import check_npm  # noqa: E402
from pack import CRATE, ROOT, SYSTEMS, Release, program_name  # noqa: E402
from user import User, expect  # noqa: E402

#: What `cargo install --locked` is given for each way that builds carry. The second builds the last commit.
SOURCES = {"path": ["--path", str(ROOT / "crates/carry-cli")], "git": ["--git", ROOT.as_uri(), CRATE["name"]]}
WAYS = ["npm", "archives", *SOURCES]


def check_archives(scratch: Path) -> None:
    """Each archive has the name, and its program the place, that cargo-binstall is told."""
    release, metadata = Release(scratch / "archives"), CRATE["metadata"]["binstall"]
    for target in SYSTEMS:
        archive = release.archive(target, Path(__file__))
        told = metadata | metadata["overrides"].get(target, {})
        values = {"repo": "REPO", "version": release.version, "target": target, "bin": "carry"}
        values["binary-ext"] = Path(program_name(target)).suffix
        address, place = (
            re.sub(r"\{ (\S+) \}", r"{\1}", told[key]).format_map(values) for key in ("pkg-url", "bin-dir")
        )
        shutil.unpack_archive(archive, scratch / "unpacked", {"tgz": "gztar", "zip": "zip"}[told["pkg-fmt"]])
        is_named = address == f"REPO/releases/download/v{release.version}/{archive.name}"
        is_placed = (scratch / "unpacked" / place).is_file()
        expect(is_named and is_placed, f"cargo-binstall's metadata fits {archive.name}", f"{address} {place}")


def check_cargo(scratch: Path, way: str) -> None:
    """Cargo itself keeps the caller's environment, which has its toolchain, its registry and CARGO_TARGET_DIR."""
    user, variables = User(scratch / way), dict(os.environ)
    if folder := variables.get("CARGO_TARGET_DIR"):
        variables["CARGO_TARGET_DIR"] = str(Path(folder).resolve())
    command = ["cargo", "install", "--locked", "--root", str(user.prefix), *SOURCES[way]]
    done = subprocess.run(command, cwd=user.home, env=variables)
    expect(done.returncode == 0, f"`cargo install --locked --{way}` succeeds")
    programs = [path.name for path in (user.prefix / "bin").iterdir()]
    expect(programs == ["carry"], "it installs carry and nothing else", programs)
    user.check_main_job()


def this_target() -> str:
    processor = platform.machine().replace("arm64", "aarch64")
    return f"{processor}-apple-darwin" if sys.platform == "darwin" else f"{processor}-unknown-linux-gnu"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ways", nargs="*", metavar="WAY", help=f"of {', '.join(WAYS)}; default: the first two")
    debug_build = Path(os.environ.get("CARGO_TARGET_DIR") or ROOT / "target") / "debug/carry"
    parser.add_argument("--program", type=Path, default=debug_build, help="what npm packs; default: the debug build")
    options = parser.parse_args()
    ways = dict.fromkeys(options.ways or WAYS[:2])
    if unknown := ways.keys() - WAYS:
        parser.error(f"{', '.join(unknown)} is not one of {', '.join(WAYS)}")
    if "npm" in ways and not options.program.is_file():
        parser.error(f"{options.program} is missing: run `cargo build`, or give --program")
    if "npm" in ways and not shutil.which("npm"):
        parser.error("npm is not on the PATH")

    with tempfile.TemporaryDirectory(prefix="carry-install-") as folder:
        scratch = Path(folder).resolve()
        for way in ways:
            print(f"== {way}", flush=True)
            if way == "npm":
                check_npm.check(scratch, this_target(), options.program)
            elif way == "archives":
                check_archives(scratch)
            else:
                check_cargo(scratch, way)


if __name__ == "__main__":
    main()
