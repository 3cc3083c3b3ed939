#!/usr/bin/env python3
"""Makes a release's files from built programs: an archive and an npm package for each, and the main npm package."""

import argparse
import hashlib
import json
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORKSPACE = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]
CRATE = tomllib.loads((ROOT / "crates/carry-cli/Cargo.toml").read_text())["package"]
#: Each of Rust's targets that a release has, and Node's name for that system.
SYSTEMS = {
    "x86_64-unknown-linux-gnu": "linux-x64",
    "aarch64-unknown-linux-gnu": "linux-arm64",
    "x86_64-apple-darwin": "darwin-x64",
    "aarch64-apple-darwin": "darwin-arm64",
    "x86_64-pc-windows-msvc": "win32-x64",
}


def program_name(target: str) -> str:
    return "carry.exe" if "windows" in target else "carry"


@dataclass(frozen=True)
class Release:
    """Writes the files of one release into the folder `out`."""

    out: Path
    version: str = WORKSPACE["version"]
    #: The main package's name on npm, once the project owns it and the names that are made from it.
    published_as: str | None = None

    @property
    def name(self) -> str:
        return self.published_as or str(CRATE["name"])

    def archive(self, target: str, program: Path) -> Path:
        """cargo-binstall finds it by the names in carry-cli's Cargo.toml."""
        name = f"carry-v{self.version}-{target}"
        with tempfile.TemporaryDirectory() as scratch:
            _fill(Path(scratch, name), {"README.md": ROOT / "README.md"}, {program_name(target): program})
            kind = "zip" if "windows" in target else "gztar"
            return Path(shutil.make_archive(str(self.out / name), kind, scratch, name))

    def system_package(self, target: str, program: Path) -> Path:
        """The program's path in it has no version, so that hooks still find it after an upgrade."""
        system = SYSTEMS[target]
        platform, processor = system.split("-")
        manifest = {
            "name": f"{self.name}-{system}",
            "description": f"The program of {self.name} for {system}",
            "os": [platform],
            "cpu": [processor],
            **({"libc": ["glibc"]} if platform == "linux" else {}),
            # Yarn would otherwise keep the program in a zip file.
            "preferUnplugged": True,
        }
        return self._package(manifest, {}, {f"bin/{program_name(target)}": program})

    def main_package(self) -> Path:
        packages = {system: f"{self.name}-{system}" for system in SYSTEMS.values()}
        manifest: dict[str, object] = {
            "name": self.name,
            "description": CRATE["description"],
            "keywords": WORKSPACE["keywords"],
            "bin": {"carry": "launcher.js"},
            "engines": {"node": ">=18"},
            "carry": {"packages": packages},
        }
        # npm fetches an optional dependency by its name, and anyone may publish under a name that nobody owns.
        if self.published_as:
            manifest["optionalDependencies"] = dict.fromkeys(packages.values(), self.version)
        return self._package(manifest, {"README.md": ROOT / "README.md"}, {"launcher.js": ROOT / "release/launcher.js"})

    def _package(self, manifest: Mapping[str, object], texts: Mapping[str, Path], programs: Mapping[str, Path]) -> Path:
        manifest = {**manifest, "version": self.version, "license": WORKSPACE["license"]}
        if "repository" in WORKSPACE:
            manifest["repository"] = {"type": "git", "url": f"git+{WORKSPACE['repository']}.git"}
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "package")
            _fill(folder, texts, programs)
            (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
            command = ["npm", "pack", "--offline", "--loglevel=error", "--cache", str(Path(scratch, "cache"))]
            file = subprocess.check_output(command, cwd=folder, text=True).strip()
            self.out.mkdir(parents=True, exist_ok=True)
            return Path(shutil.move(folder / file, self.out / file))


def _fill(folder: Path, texts: Mapping[str, Path], programs: Mapping[str, Path]) -> None:
    """Sets each mode anew, since a workflow's artifacts lose theirs."""
    for name, source in {"LICENSE": ROOT / "LICENSE", **texts, **programs}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
        (folder / name).chmod(0o755 if name in programs else 0o644)


def _built_program(argument: str) -> tuple[str, Path]:
    target, _, program = argument.partition("=")
    if target not in SYSTEMS:
        raise argparse.ArgumentTypeError(f"{target!r} is not one of {', '.join(SYSTEMS)}")
    if not Path(program).is_file():
        raise argparse.ArgumentTypeError(f"the program for {target} is not a file: {program!r}")
    return target, Path(program)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=_built_program, metavar="TARGET=PROGRAM")
    parser.add_argument("--out", type=Path, default=ROOT / "target/packages", help="default: target/packages")
    parser.add_argument("--published-as", metavar="NAME", help="the main package's name on npm, if it is to go there")
    options = parser.parse_args()
    programs = dict(options.programs)
    if options.published_as and (missing := SYSTEMS.keys() - programs.keys()):
        parser.error(f"a release for npm needs every system, and these are missing: {', '.join(sorted(missing))}")
    if not shutil.which("npm"):
        parser.error("npm is not on the PATH")

    release = Release(options.out.resolve(), published_as=options.published_as)
    files = [release.archive(target, program) for target, program in programs.items()]
    # The main package comes last, which is the order in which to publish them.
    files += [release.system_package(target, program) for target, program in programs.items()]
    files.append(release.main_package())
    sums = release.out / "SHA256SUMS"
    sums.write_text("".join(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files))
    print(*files, sums, sep="\n")


if __name__ == "__main__":
    main()
