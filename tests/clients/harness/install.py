"""Installs the pinned clients, and the Node that they need, into a folder that later runs find again."""

import fcntl
import os
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

NODE = "24"
PACKAGES = {
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.3",
    "gemini": "@google/gemini-cli@0.72.0",
    "copilot": "@github/copilot@1.0.102",
    "opencode": "opencode-ai@1.19.5",
    "qwen": "@qwen-code/qwen-code@0.24.4",
    "cline": "cline@3.0.76",
    "cn": "@continuedev/cli@1.5.47",
    "droid": "droid@0.215.0",
    "grok": "@xai-official/grok@1.0.41",
    "kilo": "@kilocode/cli@7.7.7",
    "kimi": "@moonshot-ai/kimi-code@2.1.0",
    "pi": "@earendil-works/pi-coding-agent@1.11.0",
}
#: Crush's npm package downloads the program from elsewhere, so it comes from conda-forge.
CRUSH = "0.46.1"


def cache_folder() -> Path:
    """Outside the clone and the home folder, so that it outlives one and stays out of the other."""
    return Path(os.environ.get("CARRY_CLIENTS_DIR") or f"/var/tmp/carry-clients-{os.getuid()}").resolve()


def install(cache: Path) -> list[Path]:
    """Installs whatever is missing, and gives the folders for PATH, relative to `cache`."""
    cache.mkdir(parents=True, exist_ok=True)
    if cache.stat().st_uid != os.getuid():
        raise SystemExit(f"{cache} belongs to another user; set CARRY_CLIENTS_DIR to a folder of your own")
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        node = _once(cache / f"node-{NODE}", _install_node) / "bin"
        folders = [node, _once(cache / f"crush-{CRUSH}", partial(_install_from_conda, f"crush={CRUSH}")) / "bin"]
        for name, package in PACKAGES.items():
            version = package.rpartition("@")[2]
            folder = _once(cache / f"{name}-{version}", partial(_install_client, name, package, node))
            folders.append(folder / "node_modules/.bin")
    return [folder.relative_to(cache) for folder in folders]


def _once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Fills `folder` unless an earlier run finished doing so. A download that breaks off is tried again."""
    done = folder / "installed"
    for tries_left in (2, 1, 0):
        if done.exists():
            break
        print(f"installing {folder.name}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        try:
            fill(folder)
            subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
            done.touch()
        except (subprocess.CalledProcessError, FileNotFoundError) as error:
            if not tries_left:
                raise SystemExit(f"cannot install {folder.name}: {error}") from error
    return folder


def _install_node(folder: Path) -> None:
    node = shutil.which("node")
    if node and subprocess.check_output([node, "--version"], text=True).startswith(f"v{NODE}."):
        # The sealed user cannot reach into a home folder, where version managers keep Node.
        prefix = Path(node).resolve().parents[1]
        (folder / "bin").mkdir(parents=True)
        shutil.copy(node, folder / "bin/node")
        (folder / "lib").mkdir()
        if prefix != Path("/usr"):
            for library in (prefix / "lib").glob("*.so*"):
                shutil.copy(library, folder / "lib", follow_symlinks=False)
    else:
        _install_from_conda(f"nodejs={NODE}", folder)
    subprocess.run([folder / "bin/node", "--version"], check=True, stdout=subprocess.DEVNULL)


def _install_from_conda(package: str, folder: Path) -> None:
    if not shutil.which("micromamba"):
        raise SystemExit(f"the suite gets {package} from conda-forge: install micromamba")
    command = ["micromamba", "create", "--yes", "--quiet", "--root-prefix", str(folder.parent / "mamba")]
    subprocess.run([*command, "--prefix", folder, "--channel", "conda-forge", package], check=True)


def _install_client(name: str, package: str, node: Path, folder: Path) -> None:
    folder.mkdir()
    # npm keeps the user's settings, which may name a mirror. The packages' own scripts get a scratch home.
    settings = os.environ.get("NPM_CONFIG_USERCONFIG", str(Path.home() / ".npmrc"))
    home = folder / "npm-home"
    home.mkdir()
    variables = {**os.environ, "HOME": str(home), "PATH": f"{node}{os.pathsep}{os.environ['PATH']}"}
    command = ["npm", "install", "--userconfig", settings, "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run([*command, "--prefix", folder, package], check=True, env=variables, stdout=subprocess.DEVNULL)
    shutil.rmtree(home)
    if not (folder / "node_modules/.bin" / name).exists():
        raise FileNotFoundError(f"{package} has no program called {name}")
