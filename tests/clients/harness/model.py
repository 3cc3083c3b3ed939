"""A scripted model on loopback. It speaks every client's protocol and keeps every request."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .messages import RateLimit, Reply, Request, Say
from .protocols import Json, Stream, protocol_of
from .waiting import wait_until

Rule = Callable[[Request], Reply | None]

NOTED = "Noted."
#: What the model gives for a compaction. It repeats nothing that the user said, so only carry can bring that back.
SUMMARY = "The earlier conversation was about the shop."
#: Words by which the clients' own requests are known, in the last message or the system prompt.
CHORES = {
    "compaction": [
        *("<summary>", "CONTEXT CHECKPOINT COMPACTION", "state_snapshot", "<overview>", "<template>"),
        *("<conversation>", "# Conversation\n", "summary of our conversation", "Create a handoff summary"),
        "Summarize this session for continuation",
    ],
    "suggestion": ["[SUGGESTION MODE"],
    "status": ["invent content not in the agent's reply"],
}


class Model:
    """Answers by the newest rule that has a reply, and with "Noted." where none has."""

    def __init__(self, log: Path) -> None:
        self.requests: list[Request] = []
        #: Whether each answer ends with a mark, by which `Client.wait_for_answer` finds it on the screen.
        self.marks_answers = True
        self._rules: list[Rule] = []
        self._log = log
        self._lock = threading.Lock()
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def rule(self, rule: Rule) -> None:
        """Lets `rule` answer any request, chores too. It gives None to pass."""
        self._rules.insert(0, rule)

    def on(self, phrase: str, *replies: Reply) -> None:
        """Gives `replies`, one after each tool call, to the next turn whose prompt holds `phrase`."""
        ended = False

        def follow(request: Request) -> Reply | None:
            nonlocal ended
            if ended or request.chore or phrase not in request.prompt:
                return None
            calls = sum(message.role == "call" for message in request.turn)
            reply = replies[calls] if calls < len(replies) else Say(NOTED)
            ended = isinstance(reply, Say)
            return reply

        self.rule(follow)

    def wait_for(self, what: str, test: Callable[[Request], object], since: int = 0) -> Request:
        """The first request from number `since` on that passes `test`, once there is one."""
        return wait_until(f"a request: {what}", lambda: next(filter(test, self.requests[since:]), None))

    def wait_for_text(self, text: str, since: int = 0) -> Request:
        """The first request of the user's turns that holds `text` anywhere."""
        return self.wait_for(repr(text), lambda request: not request.chore and text in request.text, since)

    def received(self, text: str, since: int = 0) -> bool:
        """Whether any request so far, chores too, holds `text`."""
        return any(text in request.text for request in self.requests[since:])

    def answer(self, path: str, body: Json) -> tuple[int | RateLimit, Json | Stream]:
        """The status and the body of the response."""
        protocol = protocol_of(path)
        if protocol is None:
            counts = "count" in path.lower()
            return (200, {"input_tokens": 100, "totalTokens": 100}) if counts else (404, {"error": "unknown path"})
        request = Request(path, body, protocol.messages(body), protocol.tools(body))
        schema = protocol.schema(body)
        request.chore = _chore(request, schema)
        with self._lock:
            reply = next(filter(None, (rule(request) for rule in self._rules)), None) or _default(request, schema)
            if isinstance(reply, Say) and not request.chore and self.marks_answers:
                request.mark = f"reply-{len(self.requests)}-end"
                reply = replace(reply, text=f"{reply.text} {request.mark}\n\n{reply.note}".rstrip())
            request.reply = reply
            self.requests.append(request)
            with self._log.open("a", encoding="utf-8") as log:
                print(json.dumps({"path": path, "chore": request.chore, "reply": repr(reply), "body": body}), file=log)
        return (reply, protocol.limit()) if isinstance(reply, RateLimit) else (200, protocol.answer(request, reply))


def _chore(request: Request, schema: Json | None) -> str:
    if schema:
        return "structured"
    last = next((message.text for message in reversed(request.messages) if message.role == "user"), "")
    for chore, signs in CHORES.items():
        if any(sign in last for sign in signs):
            return chore
    return "" if set(request.tools) - {"session_title"} else "plain"


def _default(request: Request, schema: Json | None) -> Reply:
    if schema:
        return Say(json.dumps(_example(schema)))
    if request.chore == "compaction":
        tag = next((tag for tag in ("summary", "state_snapshot") if f"<{tag}>" in request.messages[-1].text), None)
        # Grok Build takes a short summary for a failure.
        summary = " ".join([SUMMARY] * 20) if "You are Grok" in request.text else SUMMARY
        return Say(f"<{tag}>{summary}</{tag}>" if tag else summary)
    return Say("Shop work" if request.chore else NOTED)


def _example(schema: Json) -> Any:
    """A value that fits `schema`."""
    if "enum" in schema:
        # Asked who speaks next, the model must say the user, or the client goes on by itself.
        return "user" if "user" in schema["enum"] else schema["enum"][0]
    kind = str(schema.get("type", "object")).lower()
    if kind == "object":
        return {name: _example(inner) for name, inner in schema.get("properties", {}).items()}
    return {"array": [], "boolean": False, "integer": 1, "number": 1}.get(kind, "Shop work")


class _Server(ThreadingHTTPServer):
    def __init__(self, model: Model) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, answer = self.server.model.answer(self.path, body)
        data = (answer.encode() if isinstance(answer, Stream) else json.dumps(answer)).encode()
        with suppress(ConnectionError):  # The client was closed in mid-request.
            self.send_response(429 if isinstance(status, RateLimit) else status)
            self.send_header("Content-Type", "text/event-stream" if isinstance(answer, Stream) else "application/json")
            self.send_header("Content-Length", str(len(data)))
            if isinstance(status, RateLimit):
                self.send_header("Retry-After", str(status.retry_after))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass
