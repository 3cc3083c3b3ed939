"""What carry's commands cost as the sessions of one project grow in number."""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sessions import NEWEST_REQUEST, OLDEST_REQUEST, OLDEST_WORD, write_project

SIZES = [50, 500, 2000]
START_HOOK = "Start hook"
FIRST_INTAKE = "First intake"
START_HOOK_GROWTH = 3
# Linear growth gets a fifth more, for noise.
NOISE = 1.2


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float

    def __str__(self) -> str:
        return f"{duration(self.cpu)} / {duration(self.wall)}"


@dataclass
class Row:
    work: str
    # One for each size, from the smallest to the largest.
    costs: list[Cost]
    most_growth: float
    # Why the figures do not count, if they do not.
    fault: str = ""

    def growth(self) -> tuple[float, float]:
        first, last = self.costs[0], self.costs[-1]
        return last.cpu / first.cpu, last.wall / first.wall

    def holds(self) -> bool:
        return not self.fault and max(self.growth()) <= self.most_growth

    def cells(self) -> list[str]:
        cpu, wall = self.growth()
        verdict = "yes" if self.holds() else f"NO: {self.fault}" if self.fault else "NO"
        return [self.work, *map(str, self.costs), f"{cpu:.1f} / {wall:.1f}", f"at most {self.most_growth:g}", verdict]


class Project:
    """A git project with Claude Code sessions, in a scratch home of its own."""

    def __init__(self, carry: Path, home: Path, sessions: int) -> None:
        self.carry = carry
        self.home = home
        self.folder = home / "project"
        self.sessions = home / ".claude"
        write_project(home, self.folder, sessions)
        self.reset()

    def reset(self) -> None:
        """Makes the project anew, and removes all that carry has kept in the home."""
        for folder in self.home.iterdir():
            if folder != self.sessions:
                shutil.rmtree(folder)
        self.folder.mkdir()
        git = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.test"]
        self.run([*git, "init", "--initial-branch=main"])
        self.run([*git, "commit", "--allow-empty", "-m", "Start"])

    def run(self, command: Sequence[str | Path], stdin: str = "") -> tuple[Cost, str]:
        """Runs a command that must succeed, and gives its cost and its output."""
        environment = {"HOME": str(self.home), "PATH": os.defpath}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.folder, env=environment, input=stdin.encode(), capture_output=True)
        wall = time.perf_counter() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        printed = (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode != 0:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{printed[-500:]}")
        return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, wall), printed

    def measure(self, arguments: list[str], prints: str, prepare: Callable[[], str | None] = lambda: None) -> Cost:
        """The median cost of a command, after one run to warm up.

        The command must print `prints`. `prepare` is called before each run, off the clock, and may give its stdin.
        """

        def once() -> Cost:
            cost, printed = self.run([self.carry, *arguments], prepare() or "")
            if prints not in printed:
                sys.exit(f"carry {' '.join(arguments)} did not print {prints!r}:\n{printed[-500:]}")
            return cost

        costs = [once() for _ in range(3 if once().wall > 1 else 15)]
        return Cost(statistics.median(cost.cpu for cost in costs), statistics.median(cost.wall for cost in costs))

    def new_session(self) -> str:
        """What Claude Code gives the start hook of a session that has written nothing yet."""
        session = str(uuid.uuid4())
        fields = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(self.folder)}
        return json.dumps(fields | {"session_id": session, "transcript_path": str(self.home / f"{session}.jsonl")})

    def has_saved_oldest(self) -> bool:
        """Whether carry finds the oldest session while the assistant's own files are out of the way."""
        aside = self.sessions.rename(self.home / "aside")
        _, printed = self.run([self.carry, "recall", OLDEST_WORD])
        aside.rename(self.sessions)
        return OLDEST_REQUEST in printed


def measure_size(project: Project) -> tuple[dict[str, Cost], bool]:
    """The cost of each kind of work, and whether the first intake reached the oldest session."""
    costs = {FIRST_INTAKE: project.measure(["handoff"], "handoff.md", project.reset)}
    is_complete = project.has_saved_oldest()

    project.reset()
    project.run([project.carry, "compact-all", "--since", "all"])
    costs[START_HOOK] = project.measure(["hook", "claude"], NEWEST_REQUEST, project.new_session)
    costs["`status`"] = project.measure(["status"], "main")
    costs["`recall`"] = project.measure(["recall", OLDEST_WORD], OLDEST_REQUEST)
    shutil.rmtree(project.sessions)
    costs["`recall`, session files deleted"] = project.measure(["recall", OLDEST_WORD], OLDEST_REQUEST)
    return costs, is_complete


def report(carry: Path, scratch: Path, sizes: Sequence[int]) -> bool:
    """Prints a Markdown table, and tells whether every target holds. `sizes` are in rising order."""
    rows: dict[str, Row] = {}
    for size in sizes:
        print(f"Measuring a project with {size:,} sessions", file=sys.stderr)
        costs, is_complete = measure_size(Project(carry, scratch / f"home-record-{size}", size))
        for work, cost in costs.items():
            most_growth = START_HOOK_GROWTH if work == START_HOOK else NOISE * sizes[-1] / sizes[0]
            rows.setdefault(work, Row(work, [], most_growth)).costs.append(cost)
        if not is_complete:
            rows[FIRST_INTAKE].fault = f"it left out the oldest of {size:,}"

    growth = f"Growth from {sizes[0]:,} to {sizes[-1]:,}"
    heading = ["Work (CPU / wall)", *(f"{size:,} sessions" for size in sizes), growth, "Target", "Holds"]
    print(f"| {' | '.join(heading)} |", "|---" * len(heading) + "|", sep="\n")
    for row in rows.values():
        print(f"| {' | '.join(row.cells())} |")
    return all(row.holds() for row in rows.values())


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
