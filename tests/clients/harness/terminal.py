"""A program in a tmux window, with a keyboard and a screen."""

import itertools
import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from .waiting import wait_until, within

_NUMBERS = itertools.count()
# The trap keeps the shell alive through Ctrl-C, as an interactive one would be, without making the program ignore it.
_SHELL = 'status=$1; shift; trap : INT QUIT; "$@"; echo $? >"$status"; exec sleep 86400'


def _literal(argument: str) -> str:
    """tmux would read a semicolon at the end of an argument as the end of its own command."""
    return re.sub(r";$", r"\\;", argument)


class Terminal:
    """Runs `command` in a window that stays open after it, so that its last words can still be read."""

    def __init__(self, command: Sequence[str], cwd: Path, env: Mapping[str, str], size: tuple[int, int] = (200, 70)):
        self.command = list(command)
        self._socket = f"/tmp/terminal-{next(_NUMBERS)}"
        self._status = Path(f"{self._socket}.status")
        self._env = dict(env)
        window = ["-x", str(size[0]), "-y", str(size[1]), "-c", str(cwd)]
        words = map(_literal, command)
        self._tmux("new-session", "-d", *window, "bash", "-c", _SHELL, "bash", str(self._status), *words)

    def screen(self) -> str:
        """What is in the window now."""
        return self._tmux("capture-pane", "-p", "-J")

    def styled_screen(self) -> str:
        """The window's rows, with the escape sequences for their colours."""
        return self._tmux("capture-pane", "-p", "-e", "-N")

    def resize(self, columns: int, rows: int) -> None:
        self._tmux("resize-window", "-x", str(columns), "-y", str(rows))

    def shows(self, pattern: str) -> bool:
        return re.search(pattern, self.screen()) is not None

    def wait_for(self, pattern: str) -> None:
        """Waits until the screen matches `pattern`. Fails at once if the program ends first."""

        def probe() -> bool:
            status = self.exit_code()
            if self.shows(pattern):
                return True
            if status is not None:
                raise AssertionError(f"{self.command[0]} exited with {status} before it showed {pattern!r}")
            return False

        wait_until(f"{pattern!r} on the screen", probe)

    def settle(self) -> None:
        """Waits until the screen stops changing, but not for long: some clients never stop animating."""

        def still() -> bool:
            before = self.screen()
            time.sleep(0.5)
            return self.screen() == before

        within(5, still)

    def is_plain(self) -> bool:
        """Whether it is as a shell expects: on its main screen, with a cursor, no mouse, and whole lines as input."""
        state = "#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{pane_tty}"
        *modes, device = self._tmux("display", "-p", state).split()
        settings = subprocess.check_output(["stty", "-a", "-F", device], text=True).split()
        return modes == ["0", "1", "0"] and {"icanon", "echo", "isig"} <= set(settings)

    def type(self, text: str) -> None:
        """Types `text`, with no Enter."""
        self._tmux("send-keys", "-l", "--", _literal(text))

    def paste(self, text: str) -> None:
        """Pastes `text`, so that the program takes none of it for a shortcut."""
        self._tmux("set-buffer", "--", _literal(text), ";", "paste-buffer", "-p")

    def press(self, *keys: str) -> None:
        """Presses keys by their tmux names, such as `Enter`, `Escape`, `Down` or `C-c`."""
        for key in keys:
            self._tmux("send-keys", key)
            time.sleep(0.2)

    def exit_code(self) -> int | None:
        """None while the program runs."""
        text = self._status.read_text() if self._status.exists() else ""
        return int(text) if text.endswith("\n") else None

    def wait_for_exit(self) -> int:
        wait_until(f"{self.command[0]} to exit", lambda: self.exit_code() is not None)
        return int(self._status.read_text())

    def close(self) -> None:
        """Hangs up, as when the user closes the window."""
        subprocess.run(["tmux", "-S", self._socket, "kill-server"], capture_output=True, check=False)

    def _tmux(self, *arguments: str) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._socket, *arguments]
        return subprocess.run(command, env=self._env, capture_output=True, text=True, check=False).stdout
