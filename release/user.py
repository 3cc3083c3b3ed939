"""A new user's machine, outside the checkout: a scratch home, a small git project and an empty environment."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

from pack import ROOT

#: The seconds after which a program counts as hung.
DEADLINE = 300
#: All that is on the user's PATH beside what they install, so that no assistant of this machine can be found.
TOOLS = ("git", "node", "npm", "npx", "sh", "sleep")
#: The last request of the sample session, which a rate limit left unanswered.
REQUEST = "Store the job id on the booking"


def expect(holds: object, what: str, seen: object = "") -> None:
    """Reports one check, and ends the run if it failed."""
    if not holds:
        sys.exit(f"FAILED: {what}\n{seen}")
    print(f"ok: {what}", flush=True)


class User:
    def __init__(self, home: Path) -> None:
        self.home = home
        #: Where npm and cargo install. It has a space, as some users' folders do.
        self.prefix = home / "my programs"
        self.project = home / "bookings"
        self.tools = home / "tools"
        self.env = {
            "HOME": str(home),
            "PATH": f"{self.prefix}/bin:{self.tools}",
            "npm_config_prefix": str(self.prefix),
            "npm_config_audit": "false",
            "npm_config_fund": "false",
            "npm_config_update_notifier": "false",
        }
        self.project.mkdir(parents=True)
        self.tools.mkdir()
        for tool in TOOLS:
            if found := shutil.which(tool):
                (self.tools / tool).symlink_to(found)
        self.output("git", "init", "--quiet", "--initial-branch=feature/reminders")
        author = ("-c", "user.name=Dev", "-c", "user.email=dev@example.test")
        self.output("git", *author, "commit", "--quiet", "--allow-empty", "--message=Begin")

    def run(self, *command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.project, env=self.env, input=stdin, capture_output=True, text=True, timeout=DEADLINE
        )

    def output(self, *command: str | Path, stdin: str = "") -> str:
        """What a command prints. It must succeed."""
        done = self.run(*command, stdin=stdin)
        if done.returncode:
            sys.exit(f"FAILED: {' '.join(map(str, command))} exited with {done.returncode}\n{done.stdout}{done.stderr}")
        return done.stdout

    def start_hook(self) -> str:
        """The command that Claude Code would run at the start of a session, for a shell."""
        settings = json.loads((self.home / ".claude/settings.json").read_text())
        hook = settings["hooks"]["SessionStart"][0]["hooks"][0]
        return shlex.join([hook["command"], *hook["args"]]) if "args" in hook else str(hook["command"])

    def check_main_job(self) -> None:
        """The `carry` on the PATH hands off a session, and its hook gives that handoff to the next session."""
        sessions = self.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self.project))
        sessions.mkdir(parents=True)
        sample = (ROOT / "examples/sample-session.jsonl").read_text()
        session = json.loads(sample.splitlines()[0])
        # A hook gives little of a handoff that is old.
        sample = sample.replace(session["timestamp"][:10], str(date.today() - timedelta(days=1)))
        (sessions / f"{session['sessionId']}.jsonl").write_text(sample.replace(session["cwd"], str(self.project)))

        self.output("carry", "handoff")
        handoff = (self.project / ".carry/handoff.md").read_text()
        expect(REQUEST in handoff, "`carry handoff` finds the session and hands off its open request", handoff)

        self.output("carry", "install", "claude")
        start = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(self.project)}
        start |= {"session_id": "next", "transcript_path": str(sessions / "next.jsonl")}
        # With no PATH, a hook that needed Node would fail.
        given = self.output("sh", "-c", f"PATH=; {self.start_hook()}", stdin=json.dumps(start))
        expect(REQUEST in given, "the hook of `carry install` gives the handoff to a new session", given)
