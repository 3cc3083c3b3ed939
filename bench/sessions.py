"""Makes up sessions with the shapes and proportions of real ones. The same arguments give the same bytes.

usage: sessions.py store HOME COUNT    Claude Code and Codex sessions of about 1.1 MB each, in 40 projects
       sessions.py long FILE MEGABYTES  one Claude Code session
"""

import base64
import json
import os
import random
import re
import sys
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

Record = dict[str, Any]

LAST_DAY = datetime(2026, 1, 1, tzinfo=UTC)
VOCABULARY = """the a to of and in is for that with cart total price order refund cache index parser retry queue
branch test build error value request handler config schema field token batch limit merge update check should now"""
WORDS = VOCABULARY.split()
CALLS_A_TURN = 12
PROJECTS = 40
OLDEST_WORD = "numbat"
OLDEST_REQUEST = f"Set up the {OLDEST_WORD} service"
NEWEST_REQUEST = "Now round the totals"


class Writer:
    """The prose, code and ids of sessions. Long texts are cut from pools, which is far quicker than drawing words."""

    def __init__(self) -> None:
        self.dice = random.Random(1)
        self.prose_pool = " ".join(self.phrase(12).capitalize() + "." for _ in range(4000))
        self.code_pool = "".join(self.code_line() for _ in range(8000))

    def phrase(self, words: int, joiner: str = " ") -> str:
        return joiner.join(self.dice.choices(WORDS, k=words))

    def code_line(self) -> str:
        indent = "\t" * self.dice.randrange(4)
        argument = f'"{self.phrase(2)}"' if self.dice.random() < 0.25 else self.phrase(2, ", ")
        return f"{indent}{self.phrase(1)} = {self.phrase(2, '_')}({argument})\n"

    def cut(self, pool: str, mean: int) -> str:
        length = min(int(self.dice.expovariate(1 / mean)) + 20, 50_000)
        start = self.dice.randrange(len(pool) - length)
        return pool[start : start + length]

    def prose(self, mean: int) -> str:
        return self.cut(self.prose_pool, mean)

    def code(self, mean: int) -> str:
        return self.cut(self.code_pool, mean)

    def opaque(self, size: int) -> str:
        return base64.b64encode(self.dice.randbytes(size * 3 // 4)).decode()

    def id(self) -> str:
        return str(uuid.UUID(int=self.dice.getrandbits(128), version=4))

    def request(self, turn: int) -> str:
        rule = f" Never change the {self.phrase(2)}." if turn % 7 == 0 else ""
        return f"Step {turn}: {self.prose(150)}.{rule}"


class PromptedWriter(Writer):
    """A writer whose requests the caller words."""

    prompt = ""

    def request(self, turn: int) -> str:
        return self.prompt


def claude_call(write: Writer, cwd: str) -> tuple[str, Record, str, Record]:
    """A tool's name, its input, its output, and the details in which the client repeats that."""
    path, output = f"{cwd}/src/{write.phrase(2, '/')}.go", write.code(2000)
    tool = write.dice.choice(["Bash", "Bash", "Read", "Read", "Grep", "Edit"])
    if tool == "Bash":
        command = {"command": f"go test ./{write.phrase(2, '/')} 2>&1 | tail -40", "description": write.phrase(5)}
        return tool, command, output, {"stdout": output, "stderr": "", "interrupted": False}
    if tool == "Read":
        return tool, {"file_path": path}, output, {"type": "text", "file": {"filePath": path, "content": output}}
    if tool == "Grep":
        return tool, {"pattern": write.phrase(2), "path": cwd}, output, {"mode": "content", "content": output}
    edit = {"file_path": path, "old_string": write.code(400), "new_string": write.code(700)}
    return tool, edit, f"The file {path} has been updated.", {"structuredPatch": [{"lines": output.split("\n")}]}


def claude_turn(write: Writer, cwd: str, turn: int) -> Iterator[Record]:
    def assistant(block: Record) -> Record:
        usage = {"input_tokens": 1, "cache_creation_input_tokens": 900, "cache_read_input_tokens": 80_000}
        steps = {"cache_creation": {"ephemeral_1h_input_tokens": 900, "ephemeral_5m_input_tokens": 0}}
        usage_in_full = (
            usage | steps | {"output_tokens": 200, "service_tier": "standard", "iterations": [usage | steps]}
        )
        message: Record = {
            "model": "claude-opus",
            "id": f"msg_{write.opaque(24)}",
            "role": "assistant",
            "content": [block],
        }
        message |= {"stop_reason": "tool_use", "stop_sequence": None, "usage": usage_in_full}
        return {"type": "assistant", "message": message, "requestId": f"req_{write.opaque(24)}"}

    yield {"type": "user", "message": {"role": "user", "content": write.request(turn)}}
    for step in range(CALLS_A_TURN):
        if step % 2 == 0:
            yield assistant({"type": "thinking", "thinking": "", "signature": write.opaque(2100)})
        if step % 6 == 0:
            yield assistant({"type": "text", "text": write.prose(120)})
            yield {"type": "attachment", "attachment": {"type": "hook_success", "content": write.prose(100)}}
        call, (tool, arguments, output, details) = f"toolu_{write.opaque(24)}", claude_call(write, cwd)
        failed = tool == "Bash" and write.dice.random() < 0.1
        yield assistant({"type": "tool_use", "id": call, "name": tool, "input": arguments})
        text = f"Exit code 1\n{output}" if failed else output
        result = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": failed}
        yield {"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": details}
    yield assistant({"type": "text", "text": write.prose(400)})
    yield {"type": "system", "subtype": "turn_duration", "durationMs": 60_000}


def claude(write: Writer, session: str, cwd: str, turn: int, parent: list[str | None]) -> Iterator[Record]:
    """One turn. `parent` holds the id of the session's last record."""
    common = {"isSidechain": False, "userType": "external", "entrypoint": "cli", "cwd": cwd, "sessionId": session}
    for record in claude_turn(write, cwd, turn):
        links = {"parentUuid": parent[0], "uuid": write.id()}
        parent[0] = links["uuid"]
        yield links | record | common | {"version": "2.1.0", "gitBranch": "main"}
    yield {"type": "last-prompt", "lastPrompt": write.prose(100), "sessionId": session}


def codex(write: Writer, session: str, cwd: str, turn: int) -> Iterator[Record]:
    """One turn, and before the first the header and the instructions."""

    def event(kind: str, **fields: Any) -> Record:
        return {"type": "event_msg", "payload": {"type": kind} | fields}

    def item(kind: str, **fields: Any) -> Record:
        return {"type": "response_item", "payload": {"type": kind} | fields}

    def message(role: str, text: str) -> Record:
        kind = "output_text" if role == "assistant" else "input_text"
        return item("message", role=role, content=[{"type": kind, "text": text}])

    if turn == 1:
        header: Record = {
            "id": session,
            "cwd": cwd,
            "originator": "codex-tui",
            "cli_version": "0.125.0",
            "source": "cli",
        }
        header |= {"base_instructions": {"text": write.prose_pool[:22_000]}, "git": {"branch": "main"}}
        yield {"type": "session_meta", "payload": header}
        yield message("developer", write.prose_pool[:20_000])
        yield message("user", f"<environment_context>\n<cwd>{cwd}</cwd>\n</environment_context>")
    request = write.request(turn)
    yield event("task_started")
    yield {"type": "turn_context", "payload": {"cwd": cwd, "model": "gpt", "user_instructions": write.prose(3000)}}
    yield from [message("user", request), event("user_message", message=request)]
    for step in range(CALLS_A_TURN):
        call, command, output = f"call_{write.opaque(24)}", f"rg -n '{write.phrase(2)}' src", write.code(2500)
        code = int(write.dice.random() < 0.1)
        yield item("function_call", name="exec_command", arguments=json.dumps({"cmd": command}), call_id=call)
        yield event(
            "exec_command_end", call_id=call, command=["zsh", "-lc", command], aggregated_output=output, exit_code=code
        )
        yield item(
            "function_call_output",
            call_id=call,
            output=f"Chunk ID: 1\nProcess exited with code {code}\nOutput:\n{output}",
        )
        yield event("token_count", info={"last_token_usage": {"total_tokens": 80_000}, "model_context_window": 258_400})
        if step % 2 == 1:
            reply = write.prose(250)
            yield item("reasoning", summary=[], encrypted_content=write.opaque(1500))
            yield from [event("agent_message", message=reply), message("assistant", reply)]
    yield event("task_complete")


def write_session(write: Writer, path: Path, cwd: str, size: int, start: datetime) -> None:
    """Writes whole turns until the file has `size` bytes. Its name says whose session it is."""
    session, seconds = path.stem[-36:], count()
    parent: list[str | None] = [None]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for turn in count(1):
            is_codex = path.name.startswith("rollout-")
            for record in codex(write, session, cwd, turn) if is_codex else claude(write, session, cwd, turn, parent):
                time = start + timedelta(seconds=next(seconds))
                dated = {"timestamp": f"{time:%Y-%m-%dT%H:%M:%S}.000Z"} | record
                file.write(json.dumps(dated, separators=(",", ":")) + "\n")
            if file.tell() >= size:
                break
    os.utime(path, (time.timestamp(), time.timestamp()))


def write_store(home: Path, sessions: int) -> None:
    write = Writer()
    for number in range(sessions):
        session, cwd, start = write.id(), f"/home/dev/project{number % PROJECTS}", LAST_DAY - timedelta(hours=number)
        if number % 7 < 3:
            path = home / ".claude" / "projects" / cwd.replace("/", "-") / f"{session}.jsonl"
        else:
            path = home / f".codex/sessions/{start:%Y/%m/%d}/rollout-{start:%Y-%m-%dT%H-%M-%S}-{session}.jsonl"
        write_session(write, path, cwd, write.dice.randrange(50_000, 2_050_000), start)


def write_project(home: Path, project: Path, sessions: int) -> None:
    """Claude Code sessions of one turn each, an hour apart and ending now. Every seventh states a rule of its own."""
    write, now = PromptedWriter(), datetime.now(UTC)
    folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    for number in range(1, sessions + 1):
        request = {1: OLDEST_REQUEST, sessions: NEWEST_REQUEST}.get(number, f"Add feature {number}")
        rule = f" From now on never use library{number}x." if number % 7 == 0 else ""
        write.prompt = f"{request}. {write.phrase(20).capitalize()}.{rule}"
        start = now - timedelta(hours=sessions - number, minutes=10)
        write_session(write, folder / f"{write.id()}.jsonl", str(project), 1, start)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["store", home, number]:
            write_store(Path(home), int(number))
        case ["long", file, megabytes]:
            write_session(Writer(), Path(file), "/home/dev/shop", int(megabytes) * 10**6, LAST_DAY - timedelta(days=90))
        case _:
            sys.exit(__doc__)
