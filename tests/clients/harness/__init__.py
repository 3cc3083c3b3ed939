"""Drives the real clients against a scripted model. docs/testing.md says how to write a test."""

from .case import PASSWORD, PROMPT, RULE, Case, for_each_client
from .client import NOTE_REQUEST, RESUME, Client
from .clients import ASKING, CLIENTS, Claude, Codex, Copilot, Gemini, OpenCode, Qwen
from .droid import Droid
from .messages import Call, RateLimit, Request, Say
from .more_clients import Cline, Continue, Crush, Grok, Kilo, Kimi, Pi
from .terminal import Terminal
from .waiting import wait_until

#: The clients that have tests of their own.
MORE_CLIENTS = (Cline, Continue, Crush, Droid, Grok, Kilo, Kimi, Pi)

__all__ = [
    "ASKING",
    "CLIENTS",
    "MORE_CLIENTS",
    "NOTE_REQUEST",
    "PASSWORD",
    "PROMPT",
    "RESUME",
    "RULE",
    "Call",
    "Case",
    "Claude",
    "Client",
    "Cline",
    "Codex",
    "Continue",
    "Copilot",
    "Crush",
    "Droid",
    "Gemini",
    "Grok",
    "Kilo",
    "Kimi",
    "OpenCode",
    "Pi",
    "Qwen",
    "RateLimit",
    "Request",
    "Say",
    "Terminal",
    "for_each_client",
    "wait_until",
]
