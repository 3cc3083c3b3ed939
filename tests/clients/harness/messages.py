"""Requests and replies, the same whichever protocol carries them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

Role = Literal["user", "assistant", "call", "result", "system"]


@dataclass(frozen=True)
class Say:
    """A reply that ends the turn. `tokens` is the prompt size that the model reports, and `note` a last line."""

    text: str
    tokens: int = 20_000
    note: str = ""


@dataclass(frozen=True)
class Call:
    """A reply that calls a tool. A text for `arguments` makes a free-form call, which only Responses has."""

    name: str
    arguments: dict[str, Any] | str
    tokens: int = 20_000
    #: Reasoning before the call, which only Chat Completions passes on.
    thought: str = ""


@dataclass(frozen=True)
class RateLimit:
    """A 429 of the kind that means the quota is spent. `retry_after` is in seconds."""

    retry_after: int = 1


Reply = Say | Call | RateLimit


@dataclass(frozen=True)
class Message:
    """One message. `call` is an assistant's message that calls tools, and `result` is what a tool gave."""

    role: Role
    text: str


@dataclass
class Request:
    """One request that the model received."""

    path: str
    body: dict[str, Any]
    messages: list[Message]
    tools: list[str]
    #: What a request that the client makes for itself (a title, a route, a summary) is for; "" for the user's turn.
    chore: str = ""
    reply: Reply | None = None
    #: Follows the text of an answer to the user, so that a test can find that answer on the screen.
    mark: str = ""
    #: Every string in the body: system prompt, messages, tool results and tool descriptions.
    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.text = text_of(self.body)

    @property
    def turn(self) -> list[Message]:
        """The messages since the assistant last ended a turn."""
        ends = [index for index, message in enumerate(self.messages) if message.role == "assistant"]
        return self.messages[ends[-1] + 1 :] if ends else self.messages

    @property
    def prompt(self) -> str:
        """What came as the user's in this turn, with whatever the client added to it."""
        return "\n".join(message.text for message in self.turn if message.role == "user")

    @property
    def results(self) -> str:
        """What tools gave in this turn."""
        return "\n".join(message.text for message in self.turn if message.role == "result")


def text_of(value: object) -> str:
    """Every string in a JSON value, a line each."""
    return "\n".join(_strings(value))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
