"""Drives Factory Droid. Its terminal interface needs a Factory account, so this uses its documented JSON-RPC mode."""

import json
import subprocess
from pathlib import Path
from typing import Any

from .clients import KEY
from .messages import Call, RateLimit, Request
from .more_clients import MODEL, ScenarioClient, Todos
from .waiting import wait_until

CHOSEN = "custom:scripted-0"


class Droid(ScenarioClient):
    name = "droid"
    headless = "exec"
    mcp_prefix = "carry___"

    def configure(self) -> None:
        model = {"model": MODEL, "displayName": "scripted", "baseUrl": self.url, "apiKey": KEY}
        settings = {"customModels": [{**model, "provider": "generic-chat-completion-api"}]}
        self.write(".factory/settings.json", {**settings, "sessionDefaultSettings": {"model": CHOSEN}})

    def read_call(self, path: str) -> Call:
        return Call("Read", {"file_path": path})

    def shell_call(self, command: str) -> Call:
        risk = {"riskLevel": "low", "riskLevelReason": "It changes nothing."}
        return Call("Execute", {"summary": "Run a command", "command": command, **risk})

    def write_call(self, path: str, content: str) -> Call:
        return Call("Create", {"file_path": path, "content": content})

    def edit_call(self, path: str, old: str, new: str) -> Call:
        return Call("Edit", {"file_path": path, "old_str": old, "new_str": new})

    def search_call(self, pattern: str) -> Call:
        return Call("Grep", {"pattern": pattern})

    def todo_calls(self, todos: Todos) -> list[Call]:
        lines = [f"{number}. [{status}] {text}" for number, (text, status) in enumerate(todos.items(), 1)]
        return [Call("TodoWrite", {"todos": "\n".join(lines)})]

    def start(self, *arguments: str, cwd: Path | None = None) -> None:
        formats = ("--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc")
        self._log = self.case.home / "droid.jsonl"
        folder = cwd or self.case.project
        with self._log.open("w") as log:
            command = ["droid", "exec", *formats, *arguments]
            self._process = subprocess.Popen(command, cwd=folder, env=self.case.env, stdin=subprocess.PIPE, stdout=log)
        self._call("initialize_session", machineId="default", cwd=str(folder), autonomyLevel="high", modelId=CHOSEN)

    def ask(self, text: str) -> Request:
        since = len(self.model.requests)
        self._take_turn(text)
        return self.model.wait_for("one that ends a turn", lambda request: request.mark, since)

    def ask_into_limit(self, text: str) -> None:
        self.model.rule(lambda request: RateLimit() if text in request.prompt else None)
        self._take_turn(text)

    def compact(self) -> None:
        self._call("load_session", sessionId=self._call("compact_session")["newSessionId"])

    def quit(self) -> int:
        self._process.communicate()
        return self._process.returncode

    def _take_turn(self, text: str) -> None:
        def turns() -> int:
            return self._log.read_text().count('"agent_turn_completed"')

        before = turns()
        self._call("add_user_message", text=text)
        wait_until(f"the turn of {text!r} to end", lambda: turns() > before)

    def _call(self, method: str, **params: object) -> dict[str, Any]:
        name = f"{method}-{self._log.stat().st_size}"
        envelope = {"jsonrpc": "2.0", "factoryApiVersion": "1.0.0", "type": "request", "id": name}
        assert self._process.stdin
        self._process.stdin.write(json.dumps({**envelope, "method": f"droid.{method}", "params": params}).encode())
        self._process.stdin.write(b"\n")
        self._process.stdin.flush()

        def response() -> str | None:
            whole_lines = self._log.read_text().split("\n")[:-1]
            return next((line for line in whole_lines if f'"id":"{name}"' in line), None)

        answer = json.loads(wait_until(f"an answer to {method}", response))
        self.case.assertIn("result", answer)
        result: dict[str, Any] = answer["result"]
        return result
