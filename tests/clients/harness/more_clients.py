"""How the further clients are set up and driven. They have tests of their own, and all speak Chat Completions."""

import json
from abc import abstractmethod
from typing import Any, ClassVar

from .client import Client
from .clients import KEY, OpenCode
from .messages import Call
from .model import SUMMARY

MODEL = "scripted-model"
OTHER_MODEL = "other-model"
#: Each item's text, and `pending`, `in_progress` or `completed`.
Todos = dict[str, str]


class ScenarioClient(Client):
    """A client that can be taken through the recorded scenario."""

    other_model = OTHER_MODEL
    #: The arguments with which it asks before nothing.
    unasked: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def write_call(self, path: str, content: str) -> Call:
        """The model's call that creates a file."""

    @abstractmethod
    def edit_call(self, path: str, old: str, new: str) -> Call:
        """The model's call that replaces a text in a file."""

    @abstractmethod
    def search_call(self, pattern: str) -> Call:
        """The model's call that searches the project."""

    def todo_calls(self, todos: Todos) -> list[Call]:
        """The calls that set its todo list, if it has one."""
        return []

    @property
    def url(self) -> str:
        return f"{self.model.url}/v1"


class Cline(ScenarioClient):
    name = "cline"
    ready = r"Plan . Act \(Tab\)"
    compacted = "(?i)compacted"
    limited = "Rate limit"
    arguments = ("-i",)
    quit_command = "/quit"
    mcp_prefix = "carry__"
    approval = "(?i)approve tool"
    dialogs: ClassVar = {"any other key to close": ("Escape",)}

    def configure(self) -> None:
        self.case.run_program("cline", "auth", "-p", "openai-compatible", "-k", KEY, "-m", MODEL, "-b", self.url)

    def read_call(self, path: str) -> Call:
        return Call("read_files", {"files": [{"path": path}]})

    def shell_call(self, command: str) -> Call:
        return Call("run_commands", {"commands": [command]})

    def write_call(self, path: str, content: str) -> Call:
        return Call("editor", {"path": path, "new_text": content})

    def edit_call(self, path: str, old: str, new: str) -> Call:
        return Call("editor", {"path": path, "old_text": old, "new_text": new})

    def search_call(self, pattern: str) -> Call:
        return Call("search_codebase", {"queries": [pattern]})


class Continue(ScenarioClient):
    name = "continue"
    program = "cn"
    ready = "Ask anything"
    compacted = "(?i)compacted"
    limited = "Retrying request"
    unasked = ("--auto",)
    mcp_prefix = ""

    def give_up(self) -> None:
        self.terminal.press("Escape")

    def configure(self) -> None:
        model = {"name": MODEL, "provider": "openai", "model": MODEL, "apiBase": self.url, "apiKey": KEY}
        settings = ["name: Scripted", "version: 1.0.0", "schema: v1", "models:", f"  - {json.dumps(model)}"]
        self.write(".continue/config.yaml", "\n".join(settings) + "\n")
        self.write(".continue/.onboarding_complete", "")

    def read_call(self, path: str) -> Call:
        return Call("Read", {"filepath": path})

    def shell_call(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def write_call(self, path: str, content: str) -> Call:
        return Call("Write", {"filepath": path, "content": content})

    def edit_call(self, path: str, old: str, new: str) -> Call:
        return Call("Edit", {"file_path": path, "old_string": old, "new_string": new})

    def search_call(self, pattern: str) -> Call:
        return Call("Search", {"pattern": pattern})

    def todo_calls(self, todos: Todos) -> list[Call]:
        lines = [f"- [{'x' if status == 'completed' else ' '}] {text}" for text, status in todos.items()]
        return [Call("Checklist", {"checklist": "\n".join(lines)})]


class Crush(ScenarioClient):
    name = "crush"
    ready = "ctrl\\+p commands"
    compacted = SUMMARY
    limited = "(?i)rate limit|too many requests"
    headless = "run"
    unasked = ("--yolo",)
    mcp_prefix = "mcp_carry_"

    def configure(self) -> None:
        models = [{"id": MODEL, "name": MODEL, "context_window": 200_000, "default_max_tokens": 8_000}]
        provider = {"type": "openai-compat", "base_url": self.url, "api_key": KEY, "models": models}
        chosen = {"provider": "scripted", "model": MODEL}
        options = {"disable_provider_auto_update": True, "disable_metrics": True}
        settings = {"providers": {"scripted": provider}, "models": {"large": chosen, "small": chosen}}
        self.write(".config/crush/crush.json", {**settings, "options": options})
        self.write("shop/.crush/init", "")
        self.write("shop/.crush/.gitignore", "*\n")

    def read_call(self, path: str) -> Call:
        return Call("view", {"file_path": path})

    def shell_call(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run a command"})

    def write_call(self, path: str, content: str) -> Call:
        return Call("write", {"file_path": path, "content": content})

    def edit_call(self, path: str, old: str, new: str) -> Call:
        return Call("edit", {"file_path": path, "old_string": old, "new_string": new})

    def search_call(self, pattern: str) -> Call:
        return Call("grep", {"pattern": pattern})

    def todo_calls(self, todos: Todos) -> list[Call]:
        items = [{"content": text, "status": status, "active_form": text} for text, status in todos.items()]
        return [Call("todos", {"todos": items})]

    def choose(self, command: str) -> None:
        """Its commands are in a menu."""
        self.terminal.press("C-p")
        self.terminal.wait_for("New Session")
        self.type(command)
        self.terminal.settle()
        self.terminal.press("Enter")

    def compact(self) -> None:
        self.choose("Summarize")
        self.terminal.wait_for(self.compacted)
        self.terminal.settle()

    def quit(self) -> int:
        self.choose("Quit")
        return self.terminal.wait_for_exit()


class Grok(ScenarioClient):
    name = "grok"
    ready = MODEL
    compacted = "(?i)compact(ed|ion complete)"
    limited = "(?i)rate limit"
    unasked = ("--always-approve",)

    def configure(self) -> None:
        settings = ["[models]", f'default = "{MODEL}"']
        for name in (MODEL, OTHER_MODEL):
            settings += [f"[model.{name}]", f'model = "{name}"', f'base_url = "{self.url}"', f'api_key = "{KEY}"']
        self.write(".grok/config.toml", "\n".join(settings) + "\n")

    def read_call(self, path: str) -> Call:
        return Call("read_file", {"target_file": path})

    def shell_call(self, command: str) -> Call:
        return Call("run_terminal_command", {"command": command, "description": "Run a command"})

    def write_call(self, path: str, content: str) -> Call:
        return Call("write", {"file_path": path, "content": content})

    def edit_call(self, path: str, old: str, new: str) -> Call:
        return Call("search_replace", {"file_path": path, "old_string": old, "new_string": new})

    def search_call(self, pattern: str) -> Call:
        return Call("grep", {"pattern": pattern})

    def todo_calls(self, todos: Todos) -> list[Call]:
        items = [{"id": str(at), "content": text, "status": status} for at, (text, status) in enumerate(todos.items())]
        return [Call("todo_write", {"todos": items})]

    def mcp_calls(self, tool: str, arguments: dict[str, Any]) -> list[Call]:
        use = Call("use_tool", {"tool_name": f"carry__{tool}", "tool_input": arguments})
        return [Call("search_tool", {"query": f"carry {tool}"}), use]


class Kilo(OpenCode, ScenarioClient):
    """It is built on OpenCode, and keeps its settings, commands and tools."""

    name = "kilo"
    command_file = ".config/kilo/commands/{name}.md"
    unasked = ("--auto",)
    limited = "┃  Rate limit reached"

    def give_up(self) -> None:
        """It gives up by itself."""

    def write_call(self, path: str, content: str) -> Call:
        return Call("write", {"filePath": path, "content": content})

    def edit_call(self, path: str, old: str, new: str) -> Call:
        return Call("edit", {"filePath": path, "oldString": old, "newString": new})

    def search_call(self, pattern: str) -> Call:
        return Call("grep", {"pattern": pattern})

    def todo_calls(self, todos: Todos) -> list[Call]:
        items = [{"content": text, "status": status, "priority": "medium"} for text, status in todos.items()]
        return [Call("todowrite", {"todos": items})]


class Kimi(ScenarioClient):
    name = "kimi"
    command_file = ".kimi-code/skills/{name}/SKILL.md"
    command_prefix = "/skill:"
    ready = "context: "
    compacted = "(?i)compact(ed|ion complete)"
    limited = "provider.rate_limit"
    clear_command = "/new"
    unasked = ("--auto",)
    dialogs: ClassVar = {"Trust this folder\\?": ("Enter",)}

    def configure(self) -> None:
        settings = [f'default_model = "{MODEL}"', "[providers.scripted]", 'type = "openai"']
        settings += [f'base_url = "{self.url}"', f'api_key = "{KEY}"']
        for name in (MODEL, OTHER_MODEL):
            settings += [f"[models.{name}]", 'provider = "scripted"', f'model = "{name}"', "max_context_size = 200000"]
        self.write(".kimi-code/config.toml", "\n".join(settings) + "\n")
        self.case.env["KIMI_CODE_NO_AUTO_UPDATE"] = "1"

    def read_call(self, path: str) -> Call:
        return Call("Read", {"path": path})

    def shell_call(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def write_call(self, path: str, content: str) -> Call:
        return Call("Write", {"path": path, "content": content})

    def edit_call(self, path: str, old: str, new: str) -> Call:
        return Call("Edit", {"path": path, "old_string": old, "new_string": new})

    def search_call(self, pattern: str) -> Call:
        return Call("Grep", {"pattern": pattern})

    def todo_calls(self, todos: Todos) -> list[Call]:
        items = [{"title": text, "status": status.replace("completed", "done")} for text, status in todos.items()]
        return [Call("TodoList", {"todos": items})]


class Pi(ScenarioClient):
    name = "pi"
    command_file = ".pi/agent/prompts/{name}.md"
    ready = r"\(auto\)"
    compacted = "(?i)compacted from"
    limited = "Retry failed"
    clear_command = "/new"
    quit_command = "/quit"

    def configure(self) -> None:
        models = [{"id": MODEL}, {"id": OTHER_MODEL}]
        provider = {"baseUrl": self.url, "api": "openai-completions", "apiKey": KEY, "models": models}
        self.write(".pi/agent/models.json", {"providers": {"scripted": provider}})
        # It compacts only what lies before the newest tokens.
        settings = {"defaultProvider": "scripted", "defaultModel": MODEL, "compaction": {"keepRecentTokens": 1}}
        self.write(".pi/agent/settings.json", settings)
        self.case.env["PI_OFFLINE"] = "1"

    def read_call(self, path: str) -> Call:
        return Call("read", {"path": path})

    def shell_call(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def write_call(self, path: str, content: str) -> Call:
        return Call("write", {"path": path, "content": content})

    def edit_call(self, path: str, old: str, new: str) -> Call:
        return Call("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})

    def search_call(self, pattern: str) -> Call:
        return self.shell_call(f"rg {json.dumps(pattern)}")
