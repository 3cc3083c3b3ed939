"""The base of every test: a scratch home, a small git project and a scripted model."""

import json
import os
import re
import subprocess
import unittest
from collections.abc import Callable
from functools import partialmethod
from pathlib import Path
from typing import Any, TypeVar

from .client import Client
from .clients import CLIENTS
from .model import Model
from .seal import MARK, REPOSITORY
from .terminal import Terminal
from .waiting import DEADLINE

C = TypeVar("C", bound=Client)

#: A standing instruction, which must reach the next session, and a secret, which must not.
RULE = "Use Decimal instead of float for money"
PASSWORD = "-".join(["quartz", "7lantern", "fig"])
PROMPT = f"Add refunds to the cart. {RULE}. The database is postgres://shop:{PASSWORD}@db.example.test/shop"


class Case(unittest.TestCase):
    """Each test has a process, a home folder and a network of its own."""

    #: A copy of the repository's `tests/clients` and `frontends`.
    repository = REPOSITORY

    def setUp(self) -> None:
        if MARK not in os.environ:
            self.fail("these tests start real clients, so they run only through tests/clients/run")
        self.home = Path.home()
        self.project = self.home / "shop"
        #: The environment of every program that the test starts.
        self.env = dict(os.environ)
        self.model = Model(self.home / "requests.jsonl")
        self._terminals: list[Terminal] = []
        self.addCleanup(self._finish)

        (self.project / "src").mkdir(parents=True)
        (self.project / "src/cart.py").write_text("def total(prices):\n    return sum(prices)\n")
        (self.home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.test\n")
        self.run_program("git", "init", "--quiet", "--initial-branch=main")
        self.run_program("git", "add", ".")
        self.run_program("git", "commit", "--quiet", "--message=Add the cart")

    def client(self, kind: type[C]) -> C:
        """Sets a client up without starting it. Call this before `carry install`, since it writes the settings."""
        return kind(self)

    def terminal(self, *command: str, cwd: Path | None = None) -> Terminal:
        """Starts a program in a new window, in the project."""
        self._terminals.append(Terminal(command, cwd or self.project, self.env))
        return self._terminals[-1]

    def run_program(
        self, *command: str, cwd: Path | None = None, stdin: str = "", check: bool = True
    ) -> "subprocess.CompletedProcess[str]":
        """Runs a program to its end, in the project. With `check`, it must succeed."""
        folder = cwd or self.project
        done = subprocess.run(
            command,
            cwd=folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=DEADLINE,
            check=False,
        )
        if check and done.returncode:
            self.fail(f"{' '.join(command)} exited with {done.returncode}\n{done.stdout}{done.stderr}")
        return done

    def carry(self, *arguments: str, cwd: Path | None = None, stdin: str = "") -> str:
        """Runs carry, which must succeed, and gives what it printed on stdout."""
        return self.run_program("carry", *arguments, cwd=cwd, stdin=stdin).stdout

    def write_session(self, cwd: Path) -> None:
        """A Claude Code session called `earlier`, which ends with `PROMPT` unanswered."""
        record: dict[str, object] = {"type": "user", "uuid": "1", "parentUuid": None, "sessionId": "earlier"}
        record |= {"cwd": str(cwd), "origin": {"kind": "human"}, "message": {"role": "user", "content": PROMPT}}
        file = self.home / ".claude/projects" / re.sub(r"\W", "-", str(cwd)) / "earlier.jsonl"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(record) + "\n")

    def _finish(self) -> None:
        """Prints what explains a failure. The runner shows it only for one."""
        for terminal in self._terminals:
            lines = [line.rstrip() for line in terminal.screen().splitlines() if line.strip()]
            print(f"--- screen of {' '.join(terminal.command)[:100]} (exit: {terminal.exit_code()})", *lines, sep="\n")
            terminal.close()
        print("--- requests")
        for number, request in enumerate(self.model.requests):
            print(f"{number} {request.chore or 'turn'}: {request.prompt[-120:]!r} -> {str(request.reply)[:120]}")
        self.model.close()


class for_each_client:
    """Makes `def test_x(self, kind)` into `test_x_claude`, `test_x_codex` and so on."""

    def __init__(self, *kinds: type[Client]) -> None:
        self._kinds = kinds or CLIENTS

    def __call__(self, test: Callable[[Any, Any], None]) -> "for_each_client":
        self._test = test
        return self

    def __set_name__(self, owner: type, name: str) -> None:
        delattr(owner, name)
        for kind in self._kinds:
            setattr(owner, f"{name}_{kind.name}", partialmethod(self._test, kind))
