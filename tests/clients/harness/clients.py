"""How each of the six clients is set up and driven."""

import json
from typing import Any, ClassVar

from .client import Client
from .messages import Call
from .model import SUMMARY

KEY = "scripted-key"


class Claude(Client):
    name = "claude"
    other_model = "claude-haiku-5-5"
    command_file = ".claude/commands/{name}.md"
    ready = r"for shortcuts|shift\+tab to cycle"
    compacted = "Compacted"
    limited = "API Error"
    dialogs: ClassVar = {"New MCP server found": ("Up", "Enter")}

    def configure(self) -> None:
        answers = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY], "rejected": []},
            "projects": {str(self.case.project): {"hasTrustDialogAccepted": True}},
        }
        self.write(".claude.json", answers)
        self.case.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": KEY}
        self.case.env |= {"DISABLE_AUTOUPDATER": "1", "DISABLE_TELEMETRY": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}

    def read_call(self, path: str) -> Call:
        return Call("Read", {"file_path": path})

    def shell_call(self, command: str) -> Call:
        return Call("Bash", {"command": command, "description": "Run a command"})

    def mcp_calls(self, tool: str, arguments: dict[str, Any]) -> list[Call]:
        return [Call("ToolSearch", {"query": f"select:{self.mcp_prefix}{tool}"}), *super().mcp_calls(tool, arguments)]


class Codex(Client):
    name = "codex"
    other_model = "gpt-9-scripted"
    command_file = ".codex/skills/{name}/SKILL.md"
    ready = r"(?i:gpt-\d)"
    compacted = "(?i)compacted"
    limited = "usage limit"
    # The shared daemon would outlive the window, and keep the environment of the first start.
    arguments = ("--no-daemon",)
    quit_command = "/quit"
    command_prefix = "$"
    headless = "exec"
    approval = "Allow the carry MCP server|Yes, proceed"
    dialogs: ClassVar = {"Trust all": ("Down", "Enter")}

    def configure(self) -> None:
        settings = [
            'model_provider = "scripted"',
            "check_for_update_on_startup = false",
            "[model_providers.scripted]",
            'name = "scripted"',
            f'base_url = "{self.model.url}/v1"',
            'wire_api = "responses"',
            'env_key = "SCRIPTED_KEY"',
            "request_max_retries = 0",
            "stream_max_retries = 0",
            f'[projects."{self.case.project}"]',
            'trust_level = "trusted"',
        ]
        self.write(".codex/config.toml", "\n".join(settings) + "\n")
        self.case.env["SCRIPTED_KEY"] = KEY

    def read_call(self, path: str) -> Call:
        return self.shell_call(f"cat '{path}'")

    def shell_call(self, command: str) -> Call:
        return self.tool_call("exec_command", {"cmd": command})

    def mcp_calls(self, tool: str, arguments: dict[str, Any]) -> list[Call]:
        return [self.tool_call(self.mcp_prefix + tool, arguments)]

    def tool_call(self, name: str, arguments: object) -> Call:
        """The default model reaches every tool, MCP's too, through a script."""
        return Call("exec", f"text(await tools.{name}({json.dumps(arguments)}));")


class GeminiFamily(Client):
    """Qwen Code keeps the commands and tools of Gemini CLI, from which it was forked."""

    ready = "Type your message"
    compacted = "(?i)history compressed|compression (was not|did not)"
    compact_command = "/compress"
    quit_command = "/quit"
    quiet: ClassVar[dict[str, object]] = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }

    def read_call(self, path: str) -> Call:
        return Call("read_file", {"file_path": path})

    def shell_call(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command, "description": "Run a command"})


class Gemini(GeminiFamily):
    name = "gemini"
    other_model = "gemini-2.5-flash-lite"
    command_file = ".gemini/commands/{name}.toml"
    limited = "Keep trying"
    mcp_prefix = "mcp_carry_"

    def configure(self) -> None:
        own = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "tools": {"useRipgrep": False}}
        self.write(".gemini/settings.json", {**self.quiet, **own, "model": {"name": "gemini-2.5-pro"}})
        self.write(".gemini/trustedFolders.json", {str(self.case.project): "TRUST_FOLDER"})
        self.case.env |= {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.model.url}
        self.case.env["GEMINI_CLI_NO_RELAUNCH"] = "1"

    def type(self, text: str) -> None:
        # In a burst of keys, it takes a question mark for the shortcut to its help.
        (self.terminal.type if text.startswith("/") else self.terminal.paste)(text)

    def give_up(self) -> None:
        self.terminal.settle()
        self.terminal.press("Down", "Enter")
        self.terminal.wait_for(self.ready)


class Qwen(GeminiFamily):
    name = "qwen"
    other_model = "qwen3-coder-flash"
    command_file = ".qwen/commands/{name}.md"
    limited = "Rate limit|429"
    dialogs: ClassVar = {"Approve this server": ("Enter",)}

    def configure(self) -> None:
        own = {
            "security": {"auth": {"selectedType": "openai"}},
            "model": {"generationConfig": {"maxRetries": 0}},
            "ui": {"enableFollowupSuggestions": False},
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        }
        self.write(".qwen/settings.json", {**self.quiet, **own})
        self.case.env |= {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{self.model.url}/v1"}
        self.case.env["OPENAI_MODEL"] = "qwen3-coder-plus"

    def give_up(self) -> None:
        self.terminal.press("Escape", "C-u")


class Copilot(Client):
    name = "copilot"
    other_model = "other-model"
    command_file = ".copilot/skills/{name}/SKILL.md"
    ready = "/ commands"
    compacted = "Compaction completed"
    limited = "(?i)failed to get response|rate limit reached"
    mcp_prefix = "carry-"
    approval = "Do you want to (use|run)"

    def configure(self) -> None:
        self.write(".copilot/config.json", {"trustedFolders": [str(self.case.project)]})
        self.case.env |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "scripted-model"}
        self.case.env |= {"COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1", "COPILOT_PROVIDER_API_KEY": KEY}

    def read_call(self, path: str) -> Call:
        return Call("view", {"path": path})

    def shell_call(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run a command"})


class OpenCode(Client):
    name = "opencode"
    other_model = "scripted/other-model"
    command_file = ".config/opencode/commands/{name}.md"
    ready = "scripted-model"
    compacted = SUMMARY
    limited = "Rate limit"
    clear_command = "/new"
    mcp_prefix = "carry_"
    headless = "run"

    def configure(self) -> None:
        limit = {"context": 200_000, "output": 8_000}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": KEY},
            "models": {name: {"limit": limit} for name in ("scripted-model", "other-model")},
        }
        settings = {"autoupdate": False, "share": "disabled", "model": "scripted/scripted-model"}
        settings |= {"enabled_providers": ["scripted"], "provider": {"scripted": provider}}
        self.write(f".config/{self.name}/{self.name}.json", settings)
        for download in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"):
            self.case.env[f"{self.name.upper()}_DISABLE_{download}"] = "1"
        # With any plugin present it tries an npm install at every start, and would wait out the retries.
        self.case.env["npm_config_fetch_retries"] = "0"

    def read_call(self, path: str) -> Call:
        return Call("read", {"filePath": path})

    def shell_call(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run a command"})

    def give_up(self) -> None:
        self.terminal.press("Escape", "Escape")


CLIENTS: tuple[type[Client], ...] = (Claude, Codex, Gemini, Copilot, OpenCode, Qwen)
#: Where a client's default is to let a model judge each call, the mode in which it would ask the user.
ASKING = {Claude: ("--permission-mode", "default"), Qwen: ("--approval-mode", "default")}
