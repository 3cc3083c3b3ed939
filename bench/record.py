"""What carry's commands cost as the sessions of one project grow in number."""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sessions import NEWEST_REQUEST, OLDEST_REQUEST, OLDEST_WORD, write_project

SIZES = [50, 500, 2000]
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
        _, wall = self.growth()
        return not self.fault and wall <= self.most_growth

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
        """Makes the project anew, and moves all that carry has kept in the home out of the way.

        Nothing is deleted, since some file systems are slow to create files just after thousands were.
        """
        aside = Path(tempfile.mkdtemp(dir=self.home.parent))
        for folder in self.home.iterdir():
            if folder != self.sessions:
                folder.rename(aside / folder.name)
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


AnyProject = TypeVar("AnyProject", bound=Project)


def measure(
    projects: Sequence[AnyProject],
    arguments: list[str],
    prints: str,
    prepare: Callable[[AnyProject], str | None] = lambda _: None,
) -> list[Cost]:
    """The median cost of a command in each project, after one run to warm up.

    The projects take turns, so that a change in the machine's speed meets all alike. The command must print `prints`.
    `prepare` is called before each run, off the clock, and may give its stdin.
    """

    def once(project: AnyProject) -> Cost:
        cost, printed = project.run([project.carry, *arguments], prepare(project) or "")
        if prints not in printed:
            sys.exit(f"carry {' '.join(arguments)} did not print {prints!r}:\n{printed[-500:]}")
        return cost

    is_slow = max(once(project).wall for project in projects) > 1
    rounds = [[once(project) for project in projects] for _ in range(3 if is_slow else 31)]
    return [
        Cost(statistics.median(cost.cpu for cost in costs), statistics.median(cost.wall for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]


def measure_rows(projects: Sequence[Project], linear: float) -> list[Row]:
    """`linear` is the most that work may grow if it is to count as linear."""

    def start_hook(work: str) -> Row:
        return Row(work, measure(projects, ["hook", "claude"], NEWEST_REQUEST, Project.new_session), START_HOOK_GROWTH)

    def recall(work: str) -> Row:
        return Row(work, measure(projects, ["recall", OLDEST_WORD], OLDEST_REQUEST), linear)

    intake = Row("First intake", measure(projects, ["handoff"], "handoff.md", Project.reset), linear)
    if not all(project.has_saved_oldest() for project in projects):
        intake.fault = "it left out the oldest session"
    rows = [intake, start_hook("Start hook"), Row("`status`", measure(projects, ["status"], "main"), linear)]
    for project in projects:
        project.run([project.carry, "compact-all", "--since", "all"])
    rows.append(start_hook("Start hook after `compact-all`"))
    for project in projects:
        project.run([project.carry, "handoff", *sorted(project.sessions.rglob("*.jsonl"))])
    rows += [start_hook("Start hook, all in one task"), recall("`recall`")]
    for project in projects:
        shutil.rmtree(project.sessions)
    return [*rows, recall("`recall`, session files deleted")]


def report(carry: Path, scratch: Path, sizes: Sequence[int]) -> bool:
    """Prints a Markdown table, and tells whether every target holds. `sizes` are in rising order."""
    projects = [Project(carry, scratch / f"home-record-{size}", size) for size in sizes]
    rows = measure_rows(projects, NOISE * sizes[-1] / sizes[0])
    print_table([f"{size:,} sessions" for size in sizes], f"Growth from {sizes[0]:,} to {sizes[-1]:,}", rows)
    return all(row.holds() for row in rows)


def print_table(sizes: Sequence[str], growth: str, rows: Sequence[Row]) -> None:
    heading = ["Work (CPU / wall)", *sizes, growth, "Target", "Holds"]
    print(f"| {' | '.join(heading)} |", "|---" * len(heading) + "|", sep="\n")
    for row in rows:
        print(f"| {' | '.join(row.cells())} |")


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
