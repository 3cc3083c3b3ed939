"""Drives the real clients against a scripted model. docs/testing.md says how to write a test."""

from .case import PASSWORD, PROMPT, RULE, Case, for_each_client
from .client import NOTE_REQUEST, RESUME, Client
from .clients import ASKING, CLIENTS, Claude, Codex, Copilot, Gemini, OpenCode, Qwen
from .messages import Call, RateLimit, Request, Say
from .terminal import Terminal
from .waiting import wait_until

__all__ = [
    "ASKING",
    "CLIENTS",
    "NOTE_REQUEST",
    "PASSWORD",
    "PROMPT",
    "RESUME",
    "RULE",
    "Call",
    "Case",
    "Claude",
    "Client",
    "Codex",
    "Copilot",
    "Gemini",
    "OpenCode",
    "Qwen",
    "RateLimit",
    "Request",
    "Say",
    "Terminal",
    "for_each_client",
    "wait_until",
]
