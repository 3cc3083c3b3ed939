"""What driving any of the clients has in common."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from .messages import Call, RateLimit, Request
from .model import SUMMARY
from .terminal import Terminal
from .waiting import wait_until, within

if TYPE_CHECKING:
    from .case import Case

#: How every resume prompt's last words begin.
RESUME = "[carry resume "
#: Words that only the request for notes has.
NOTE_REQUEST = "[carry] new task: TITLE"


class Client(ABC):
    """One real client, past its first-run questions and pointed at the scripted model. Its permissions are stock."""

    #: Its id in carry.
    name: ClassVar[str]
    #: The name of its program, where that is another.
    program: ClassVar[str] = ""
    #: Patterns for the screen: when it takes input, has compacted, and has met a rate limit.
    ready: ClassVar[str]
    compacted: ClassVar[str]
    limited: ClassVar[str]
    #: A model that it knows, beside the one that it is set up with.
    other_model: ClassVar[str]
    #: Arguments that every interactive start needs.
    arguments: ClassVar[tuple[str, ...]] = ()
    #: The argument before a script's prompt.
    headless: ClassVar[str] = "-p"
    clear_command: ClassVar[str] = "/clear"
    compact_command: ClassVar[str] = "/compact"
    quit_command: ClassVar[str] = "/exit"
    #: What comes before the name of a command or skill of the user's.
    command_prefix: ClassVar[str] = "/"
    #: Where, in the home folder, the user's own command or skill `{name}` is kept.
    command_file: ClassVar[str]
    #: What comes before the name of one of carry's MCP tools.
    mcp_prefix: ClassVar[str] = "mcp__carry__"
    #: A pattern for the screen when it asks whether a tool may run. Enter says yes, for this once.
    approval: ClassVar[str] = "Do you want to proceed|[Aa]llow once"
    #: Questions that it may ask at a start, and the keys that answer them.
    dialogs: ClassVar[dict[str, tuple[str, ...]]] = {}

    terminal: Terminal

    def __init__(self, case: "Case") -> None:
        self.case = case
        self.model = case.model
        self.configure()

    @abstractmethod
    def configure(self) -> None:
        """Writes its first-run settings, and adds its variables to the case's environment."""

    @abstractmethod
    def read_call(self, path: str) -> Call:
        """The model's call of this client's own tool for reading a file."""

    @abstractmethod
    def shell_call(self, command: str) -> Call:
        """The model's call of this client's own shell tool. Most clients ask before they run it."""

    def mcp_calls(self, tool: str, arguments: dict[str, Any]) -> list[Call]:
        """The calls by which the model uses one of carry's MCP tools."""
        return [Call(self.mcp_prefix + tool, arguments)]

    def write_command(self, name: str, template: str) -> None:
        """Gives the user a command or skill of their own. Call this before `start`."""
        file = self.command_file.format(name=name)
        markdown = f"---\nname: {name}\ndescription: A command of the user's\n---\n{template}\n"
        self.write(file, f"prompt = {json.dumps(template)}\n" if file.endswith(".toml") else markdown)

    def follow_resume_prompts(self) -> None:
        """Has the model read the file that a resume prompt names, with this client's own tool."""

        def read(request: Request) -> Call | None:
            named = re.search(r"/home/[^\s`]+\.md", request.prompt.rpartition(RESUME)[0].rpartition("\n")[2])
            # Some clients keep the prompt through a compaction.
            is_read = SUMMARY in request.text or any(message.role == "call" for message in request.turn)
            return self.read_call(named[0]) if named and not is_read and not request.chore else None

        self.model.rule(read)

    def start(self, *arguments: str, cwd: Path | None = None) -> None:
        """Starts it as a user would, and waits until it takes input."""
        self.attach(self.case.terminal(self.program or self.name, *self.arguments, *arguments, cwd=cwd))

    def attach(self, terminal: Terminal) -> None:
        """Takes over a window in which something else, such as `carry to`, starts this client."""
        self.terminal = terminal
        while True:
            terminal.wait_for("|".join([self.ready, *self.dialogs]))
            terminal.settle()
            dialog = next((dialog for dialog in self.dialogs if terminal.shows(dialog)), None)
            if dialog:
                terminal.press(*self.dialogs[dialog])
                terminal.settle()
            elif terminal.shows(self.ready):
                return

    def type(self, text: str) -> None:
        self.terminal.type(text)

    def enter(self, text: str, done: Callable[[], object] | None = None) -> None:
        """Types one line and presses Enter, again and again until `done` holds, since a busy client drops keys."""
        tail = re.escape(text[-20:].strip())
        before = len(re.findall(tail, self.terminal.screen()))

        def typed() -> bool:
            self.type(text)
            if within(30, lambda: len(re.findall(tail, self.terminal.screen())) > before):
                return True
            self.terminal.press("C-u")
            return False

        def sent() -> bool:
            self.terminal.press("Enter")
            return done is None or bool(within(15, done))

        wait_until(f"{text!r} to be typed", typed)
        self.terminal.settle()
        wait_until(f"{text!r} to take effect", sent)

    def send(self, text: str) -> Request:
        """Sends a prompt, and gives the first request that holds it without waiting for the answer."""
        since = len(self.model.requests)

        def holds(request: Request) -> bool:
            return not request.chore and text[:40] in request.prompt

        self.enter(text, lambda: any(map(holds, self.model.requests[since:])))
        return self.model.wait_for(repr(text), holds, since)

    def ask(self, text: str) -> Request:
        """Sends a prompt and waits for the answer. Gives the turn's last request, which holds all that came before."""
        since = len(self.model.requests)
        self.send(text)
        return self.wait_for_answer(since)

    def ask_approving(self, text: str, sent: str) -> tuple[Request, int]:
        """Enters `text`, which reaches the model as `sent`, and lets its tools run. Also counts the approvals."""
        since, approvals = len(self.model.requests), 0
        self.enter(text, lambda: self.model.received(sent, since))

        def answered() -> bool:
            nonlocal approvals
            if self.terminal.shows(self.approval):
                self.terminal.settle()
                self.terminal.press("Enter")
                approvals += bool(within(15, lambda: not self.terminal.shows(self.approval)))
            return any(request.mark for request in self.model.requests[since:])

        wait_until(f"an answer to {text!r}", answered)
        return self.wait_for_answer(since), approvals

    def wait_for_answer(self, since: int = 0) -> Request:
        """Waits until the first answer from request number `since` on is on the screen, and gives its request."""
        request = self.model.wait_for("one that ends a turn", lambda request: request.mark, since)
        self.terminal.wait_for(request.mark)
        self.terminal.settle()
        return request

    def ask_into_limit(self, text: str) -> None:
        """Sends a prompt that the model refuses with a 429, and waits until the client has given up."""
        refusing = True
        self.model.rule(lambda request: RateLimit() if refusing and text[:40] in request.prompt else None)
        self.send(text)
        self.terminal.wait_for(self.limited)
        self.give_up()
        self.terminal.settle()
        refusing = False

    def give_up(self) -> None:  # noqa: B027
        """Stops a client that would go on retrying after a rate limit."""

    def clear(self) -> None:
        """Starts a new conversation in the same process."""
        marks = [request.mark for request in self.model.requests if request.mark][-1:]
        self.enter(self.clear_command, lambda: not any(map(self.terminal.shows, marks)))
        self.attach(self.terminal)

    def compact(self) -> None:
        """Compacts the conversation. The model's summary holds nothing that the user said."""
        since = len(self.model.requests)
        self.enter(self.compact_command, lambda: any(one.chore == "compaction" for one in self.model.requests[since:]))
        self.terminal.wait_for(self.compacted)
        self.terminal.settle()

    def quit(self) -> int:
        """Leaves by the client's own command, and gives the exit code."""
        self.enter(self.quit_command, lambda: self.terminal.exit_code() is not None)
        return self.terminal.wait_for_exit()

    def write(self, path: str, content: object) -> None:
        """Writes a file in the home folder: a text as it is, anything else as JSON."""
        file = self.case.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")
