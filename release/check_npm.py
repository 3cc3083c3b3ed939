"""Checks the npm packages: from a release's files, from a registry on loopback, and the launcher in them."""

import json
import os
import pty
import signal
import tarfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import unquote

from pack import SYSTEMS, Release
from user import DEADLINE, User, expect

#: Stands in for carry's program where it does not matter which program runs.
STAND_IN = """#!/bin/sh
[ "$1" != die ] || kill -TERM $$
printf '<%s>' stand-in "$@"
"""
#: Stands in for Claude Code. It ends with the code that is typed, or with 42 at Ctrl-C.
CLIENT = """#!/bin/sh
[ -t 0 ] && [ -t 1 ] && [ -t 2 ] || exit 99
trap 'exit 42' INT
echo client ready
read -r code
exit "$code"
"""


def check(scratch: Path, target: str, program: Path) -> None:
    stand_in = _script(scratch / "stand-in", STAND_IN)
    _check_files(scratch, target, program, stand_in)
    _check_registry(scratch, target, stand_in)


def _check_files(scratch: Path, target: str, program: Path, stand_in: Path) -> None:
    user, release, newer = User(scratch / "npm"), Release(scratch / "files"), Release(scratch / "files", "999.0.0")
    main, system_name = release.main_package(), f"{release.name}-{SYSTEMS[target]}"
    install = ("npm", "install", "--global", "--offline")

    with _registry([]) as (address, asked):
        user.output("npm", "install", "--global", "--registry", address, main)
    expect(not asked, "packages that are on no registry ask none for a name", asked)
    _expect_error(user, ["carry"], f"{system_name}, which has carry's program for this system, is not installed")

    user.output(*install, main, release.system_package(target, program))
    user.check_main_job()
    # The launcher has two ways to run the program, and only a newer Node has the first.
    has_execve = user.output("node", "--print", "typeof process.execve").strip() == "function"
    launches = {"in the launcher's place": ""} if has_execve else {}
    launches["as the launcher's child"] = "delete process.execve"
    for how, change in launches.items():
        with _node_changed(user, change):
            _check_terminal(user, how)
    with _node_changed(user, "Object.defineProperty(process, 'arch', { value: 'riscv64' })"):
        _expect_error(user, ["carry"], "no prebuilt program for")
    if "linux" in target:
        with _node_changed(user, "require('fs').existsSync = () => false"):
            _expect_error(user, ["carry"], "needs glibc")

    user.output(*install, newer.main_package())
    _expect_error(user, ["carry"], f"but {system_name} is version {release.version}")
    user.output(*install, newer.system_package(target, stand_in))
    called = user.output("sh", "-c", user.start_hook())
    expect(called.startswith("<stand-in><hook>"), "after an upgrade, the same hook runs the new program", called)
    for how, change in launches.items():
        with _node_changed(user, change):
            words, died = user.output("carry", "a b", "", "--version", "$HOME"), user.run("carry", "die")
        expect(words == "<stand-in><a b><><--version><$HOME>", f"{how}, it gets its arguments unchanged", words)
        expect(died.returncode == -signal.SIGTERM, f"{how}, its caller sees the signal that ended it", died)

    user.output("npm", "uninstall", "--global", "--offline", release.name, system_name)
    left = [path for path in user.prefix.rglob("*") if "carry" in path.name]
    expect(not left, "`npm uninstall` leaves nothing", left)


def _check_registry(scratch: Path, target: str, stand_in: Path) -> None:
    user, release = User(scratch / "registry"), Release(scratch / "published", published_as="@example/carry")
    packages = [release.main_package(), *(release.system_package(one, stand_in) for one in SYSTEMS)]
    with _registry(packages) as (address, _):
        user.env["npm_config_registry"] = address
        npx = ["npx", "--yes", release.name]
        expect(user.output(*npx, "recall", "install") == "<stand-in><recall><install>", "npx runs the program")
        _expect_error(user, [*npx, "--cwd", ".", "install"], "hooks would break once the cache is cleared")
        user.output("npm", "install", "--global", release.name)
    installed = [path.parents[1].name for path in (user.prefix / "lib").rglob("bin/carry*")]
    expect(
        installed == [f"carry-{SYSTEMS[target]}"], "from a registry, npm takes this system's package alone", installed
    )
    expect(user.output("carry", "install") == "<stand-in><install>", "`carry install` runs from there")


def _check_terminal(user: User, how: str) -> None:
    """`carry run` on a terminal, with a stand-in for the client."""
    _script(user.tools / "claude", CLIENT)
    for what, keys, code in (("the client's exit code", b"7\n", 7), ("Ctrl-C", b"\x03", 42), ("SIGTERM", b"", 143)):
        process, terminal = pty.fork()
        if not process:
            os.chdir(user.project)
            os.execvpe("carry", ["carry", "run", "claude"], user.env)
        signal.alarm(DEADLINE)
        screen = b""
        while b"client ready" not in screen and (more := _read(terminal)):
            screen += more
        if keys:
            os.write(terminal, keys)
        else:
            os.kill(process, signal.SIGTERM)
        while more := _read(terminal):
            screen += more
        ended = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
        signal.alarm(0)
        os.close(terminal)
        expect(ended == code, f"{how}, `carry run` passes on {what}", f"exit {ended}: {screen.decode()}")


def _read(terminal: int) -> bytes:
    """Nothing once the program has ended, where Linux gives an error."""
    try:
        return os.read(terminal, 4096)
    except OSError:
        return b""


def _expect_error(user: User, command: Sequence[str], words: str) -> None:
    done = user.run(*command)
    expect(done.returncode == 1 and words in done.stderr and "\nhint: " in done.stderr, f"an error says: {words}", done)


def _script(path: Path, text: str) -> Path:
    path.write_text(text)
    path.chmod(0o755)
    return path


@contextmanager
def _node_changed(user: User, code: str) -> Iterator[None]:
    """Has Node run `code` before the launcher, so that it acts as it would on another system."""
    (user.home / "before.cjs").write_text(code)
    user.env["NODE_OPTIONS"] = f'--require "{user.home}/before.cjs"'
    yield
    del user.env["NODE_OPTIONS"]


@contextmanager
def _registry(packages: Sequence[Path]) -> Iterator[tuple[str, list[str]]]:
    """Serves `packages` to npm on loopback. Gives the address, and the list of the paths that are asked for."""
    pages: dict[str, bytes] = {}
    asked: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            asked.append(self.path)
            page = pages.get(unquote(self.path))
            self.send_response(200 if page else 404)
            self.end_headers()
            self.wfile.write(page or b"{}")

        def log_message(self, format: str, *args: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        for package in packages:
            with tarfile.open(package) as archive:
                file = archive.extractfile("package/package.json")
                assert file
                manifest = json.load(file)
            name, version = manifest["name"], manifest["version"]
            manifest["dist"] = {"tarball": f"{address}/{package.name}"}
            listing = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
            pages |= {f"/{name}": json.dumps(listing).encode(), f"/{package.name}": package.read_bytes()}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield address, asked
        server.shutdown()
