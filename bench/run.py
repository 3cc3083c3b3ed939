"""Times carry beside its peers and as a project grows, and prints Markdown tables.

It needs Python 3.11, git, ripgrep and a Unix system. Every program runs with a scratch home and an otherwise empty
environment. The exit code is 1 if a target is missed.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import record
import sharing

PEERS = ["fast-resume==2.14.0", "claude-handoff==0.20.0"]
SESSION = "00000001-0000-4000-8000-000000000000"
# A search that is worth making is for words that few sessions have.
RARE_WORD = "quokka"
RARE_SESSIONS = 3
ORDINARY = "Round the totals in src/cart2.rs to cents, and pass the key of each order to the report.\n"
HOSTILE = ["password=", "password: ", "password is ", "token=", "pw is a1 ", "a://a:", "eyJ", "sk-", "seed ", "<<"]
# These are masked, and what follows each is looked at too.
HOSTILE += ["a://ada:" + "Heron417@h,", "ghp_" + "q7Zt3Lw9X" * 4 + "\n"]
# These make one long list of secrets, with a keyword in each item.
HOSTILE += ["p/w " + "Heron&417,", "| Password |\n|---|\n| " + "heron417 |\n"]

Command = Sequence[str | Path]


@dataclass
class Job:
    command: Command
    # Text that shows that the work was done. A quick failure must not pass for speed.
    prints: str = ""
    # Called before each run, off the clock. It may give the run's stdin.
    prepare: Callable[[], str | None] = lambda: None


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{record.duration(self.seconds)}, {self.megabytes:.0f} MB"


@dataclass
class Row:
    work: str
    carry: Cost
    peer_name: str
    peer: Cost
    # The least that the peer's time divided by carry's may be.
    speed: float
    megabytes: float = float("inf")

    def holds(self) -> bool:
        return self.peer.seconds / self.carry.seconds >= self.speed and self.carry.megabytes < self.megabytes

    def __str__(self) -> str:
        ratio = self.peer.seconds / self.carry.seconds
        result = f"{ratio:.1f} times its speed" if self.speed > 1 else f"{1 / ratio:.1f} times its time"
        target = f"at least {self.speed:g}" if self.speed > 1 else f"at most {1 / self.speed:g}"
        memory = f", under {self.megabytes:.0f} MB" if self.megabytes < float("inf") else ""
        cells = [self.work, self.carry, f"{self.peer_name}: {self.peer}", result, target + memory]
        return f"| {' | '.join(map(str, cells))} | {'yes' if self.holds() else 'NO'} |"


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch, self.carry = options, scratch, options.carry.resolve()
        self.inputs = (options.keep or scratch).resolve()

    def run(self, home: Path, job: Job) -> float:
        """Runs a job in the home's project, and gives its wall time."""
        environment = {"HOME": str(home), "PATH": os.defpath}
        stdin = (job.prepare() or "").encode()
        start = time.perf_counter()
        done = subprocess.run(job.command, cwd=home / "project", env=environment, input=stdin, capture_output=True)
        seconds = time.perf_counter() - start
        if done.returncode != 0 or job.prints.encode() not in done.stdout + done.stderr:
            printed = (done.stdout[-500:] + done.stderr).decode(errors="replace")
            sys.exit(f"{' '.join(map(str, job.command))} failed, or did not print {job.prints!r}:\n{printed}")
        return seconds

    def warm_up(self, home: Path, job: Job) -> Cost:
        """One run under `time`, which gives the peak memory."""
        report, is_mac = self.scratch / "memory", sys.platform == "darwin"
        timed: Command = ["/usr/bin/time", *(["-l"] if is_mac else ["-v"]), "-o", report, *job.command]
        seconds = self.run(home, replace(job, command=timed))
        line = next(line for line in report.read_text().splitlines() if "maximum resident" in line.lower())
        return Cost(seconds, int(line.split()[0]) / 1e6 if is_mac else int(line.split()[-1]) * 1024 / 1e6)

    def measure(self, home: Path, *jobs: Job) -> list[Cost]:
        """The median time of each job. They take turns, so that a busy moment falls on all alike."""
        first = [self.warm_up(home, job) for job in jobs]
        slowest = max(cost.seconds for cost in first)
        rounds = [[self.run(home, job) for job in jobs] for _ in range(3 if slowest > 1 else 15)]
        medians = map(statistics.median, zip(*rounds, strict=True))
        return [Cost(seconds, cost.megabytes) for seconds, cost in zip(medians, first, strict=True)]

    def home(self, name: str) -> Path:
        home = self.scratch / f"home-{name}"
        (home / "project").mkdir(parents=True)
        return home

    def made(self, kind: str, size: int) -> Path:
        """Made-up input, which is reused if it was kept."""
        folder = self.inputs / f"{kind}-{size}"
        inside = "" if kind == "store" else f"{SESSION}.jsonl"
        if not folder.exists():
            print(f"Making {folder.name}", file=sys.stderr)
            unfinished = folder.with_suffix(".part")
            maker = Path(__file__).with_name("sessions.py")
            subprocess.run([sys.executable, maker, kind, unfinished / inside, str(size)], check=True)
            unfinished.rename(folder)
        return folder / inside

    def peer(self, program: str) -> Path:
        programs = self.inputs / "peers" / "bin"
        if not (programs / program).exists():
            print(f"Installing {' and '.join(PEERS)}", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
            subprocess.run([programs / "pip", "install", "--quiet", *PEERS], check=True, stdout=sys.stderr)
        return programs / program

    def home_with(self, name: str, every: int = 1) -> tuple[Path, int]:
        """A home with one in `every` of the store's sessions, a few of them with the rare word, and their number."""
        home, store = self.home(name), self.options.store or self.made("store", 1000)
        folders = [store / ".claude" / "projects", store / ".codex" / "sessions"]
        files = sorted(file for folder in folders for file in folder.rglob("*.jsonl"))[::every]
        for number, file in enumerate(files):
            copy = home / file.relative_to(store)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if number < RARE_SESSIONS:
                shutil.copyfile(file, copy)
                append_prompt(copy, f"Where is {RARE_WORD} {number}?")
                continue
            try:
                os.link(file, copy)
            except OSError:
                shutil.copy2(file, copy)
        return home, len(files)

    def store_rows(self) -> Iterator[Row]:
        home, sessions = self.home_with("store")
        small, _ = self.home_with("tenth", every=10)

        def cold(job: Job, index: Path) -> Job:
            return replace(job, prepare=lambda: shutil.rmtree(index, ignore_errors=True))

        ours, theirs = Job([self.carry, "list"], "SUMMARY"), Job([self.peer("fr"), "--list"], "codex")
        cache = home / ".cache"
        listing, peer = self.measure(home, cold(ours, cache / "carry"), cold(theirs, cache / "fast-resume"))
        yield Row(f"List {sessions:,} sessions, no index", listing, "fast-resume", peer, 20, 40)
        # A session grows with no change to its folder, so no index spares a look at each file. `find` does only that.
        stores = [home / ".claude", home / ".codex"]
        floor = [Job([self.carry, "--version"], "carry"), Job(["find", *stores, "-type", "f", "-size", "0"])]
        indexed, start, checks = self.measure(home, ours, *floor)
        least = Cost(start.seconds + checks.seconds, start.megabytes)
        yield Row("The same with an index", indexed, "`carry --version` and `find -size`", least, 1 / 2)

        ripgrep = shutil.which("rg") or sys.exit("ripgrep is not on the PATH")
        recall = Job([self.carry, "recall", "--all", RARE_WORD], f"Where is {RARE_WORD}")
        search, peer = self.measure(home, recall, Job([ripgrep, "-c", RARE_WORD, *stores]))
        yield Row("`recall --all` over them", search, "`rg -c`", peer, 1 / 1.5)

        small_listing, small_search = self.measure(small, cold(ours, small / ".cache"), recall)
        yield from [growth("listing", listing, small_listing), growth("search", search, small_search)]

    def handoff_rows(self) -> Iterator[Row]:
        home, costs = self.home("handoff"), []
        for file in self.options.long or [self.made("long", 100), self.made("long", 1000)]:
            ours = Job([self.carry, "handoff", file.resolve(), "--stdout"], "## Next step")
            cost, peer = self.measure(home, ours, Job([self.peer("claude-handoff"), file.resolve(), "-o", "-"], "## "))
            costs.append(cost)
            megabytes = file.stat().st_size / 1e6
            # The cost of a start counts for less in a longer session.
            speed = 8 if megabytes < 500 else 10
            yield Row(f"Handoff of {megabytes:,.0f} MB", cost, "claude-handoff", peer, speed, 60)
        if not self.options.long:
            yield growth("handoff", costs[1], costs[0])

    def redaction_rows(self) -> Iterator[Row]:
        """A megabyte that repeats what a rule looks for, as one prompt, beside as much ordinary text."""
        home = self.home("redaction")

        def export(name: str, unit: str) -> Job:
            session = home / f"{name}.jsonl"
            append_prompt(session, unit * (1_000_000 // len(unit)), cwd=home / "project")
            append_prompt(session, "Now round the totals.")
            return Job([self.carry, "export", session], "Now round the totals.")

        hostile = [export(f"hostile-{number}", unit) for number, unit in enumerate(HOSTILE)]
        ordinary, first, *others = self.measure(home, export("ordinary", ORDINARY), *hostile)
        yield Row(f"Export of 1 MB of `{HOSTILE[0]}`", first, "ordinary text", ordinary, 1 / 20)
        slowest = max(others, key=lambda cost: cost.seconds)
        yield Row(f"The slowest of {len(others)} other hostile texts", slowest, "ordinary text", ordinary, 1 / 20)

    def hook_rows(self) -> Iterator[Row]:
        """A git project with one session, in a home that has the store's sessions besides."""
        home, _ = self.home_with("hooks")
        project, session = home / "project", home / ".claude" / "projects" / "project" / f"{SESSION}.jsonl"
        git = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.test"]
        self.run(home, Job([*git, "init", "--initial-branch=main"]))
        self.run(home, Job([*git, "commit", "--allow-empty", "-m", "Start"]))

        def save_session(megabytes: int) -> None:
            session.unlink(missing_ok=True)
            append_prompt(session, "Begin.", cwd=project)
            with self.made("long", megabytes).open("rb") as source, session.open("ab") as target:
                shutil.copyfileobj(source, target)
            append_prompt(session, "Now round the totals.")
            self.run(home, Job([self.carry, "handoff"]))

        def payload(event: str, transcript: Path, **fields: str) -> str:
            fields |= {"hook_event_name": event, "session_id": transcript.stem, "transcript_path": str(transcript)}
            return json.dumps(fields | {"cwd": str(project)})

        def new_session() -> str:
            return payload("SessionStart", session.with_stem(str(uuid.uuid4())), source="startup")

        def another_turn(event: str) -> str:
            append_prompt(session, "Go on.")
            return payload(event, session)

        def beside_another_project() -> str:
            append_prompt(session.parent.with_name("blog") / "blog.jsonl", "Go on.", cwd=home / "blog")
            return another_turn("UserPromptSubmit")

        hook: Command = [self.carry, "hook", "claude"]
        version = Job([self.carry, "--version"], "carry")
        save_session(3)
        cost, base = self.measure(home, Job(hook, "Now round the totals.", new_session), version)
        yield Row("Start hook, nothing changed", cost, "`carry --version`", base, 1 / 10)
        save_session(500)
        cost, base = self.measure(home, Job(hook, prepare=lambda: another_turn("Stop")), version)
        yield Row("Per-turn hook on 500 MB", cost, "`carry --version`", base, 1 / 10)
        cost, base = self.measure(home, Job(hook, prepare=lambda: another_turn("UserPromptSubmit")), version)
        yield Row("Prompt hook on 500 MB, nothing new", cost, "`carry --version`", base, 1 / 10)
        cost, base = self.measure(home, Job(hook, prepare=beside_another_project), version)
        yield Row("The same while another project is at work", cost, "`carry --version`", base, 1 / 10)


def growth(work: str, whole: Cost, tenth: Cost) -> Row:
    """Ten times the input may cost ten times the memory, and ten times the time with a fifth more for noise."""
    return Row(f"Growth of the {work}", whole, "a tenth of the input", tenth, 1 / 12, 10 * tenth.megabytes)


def append_prompt(session: Path, text: str, cwd: Path | None = None) -> None:
    message, now = {"role": "user", "content": text}, datetime.now(UTC).isoformat()
    line = {"type": "user", "message": message, "cwd": cwd and str(cwd), "timestamp": now}
    session.parent.mkdir(parents=True, exist_ok=True)
    with session.open("a", encoding="utf-8") as file:
        file.write(json.dumps(line) + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("carry", type=Path, help="the binary, from a release build")
    parser.add_argument(
        "--only", choices=["store", "handoff", "redaction", "hook", "record", "sharing"], help="run one group of rows"
    )
    parser.add_argument(
        "--sessions", type=int, nargs="+", default=record.SIZES, metavar="N", help="the sizes for the record's rows"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the made-up input and the peers here for next time"
    )
    parser.add_argument(
        "--store", type=Path, metavar="HOME", help="use the sessions in this folder, which is only read"
    )
    parser.add_argument("--long", type=Path, action="append", metavar="FILE", help="hand off this Claude Code session")
    options = parser.parse_args()
    sizes = sorted(set(options.sessions))
    if len(sizes) < 2 or sizes[0] < 2:
        parser.error("--sessions needs two different numbers, each at least 2")
    with tempfile.TemporaryDirectory(prefix="carry-bench-") as scratch:
        bench = Bench(options, Path(scratch).resolve())
        groups = {
            "store": bench.store_rows,
            "handoff": bench.handoff_rows,
            "redaction": bench.redaction_rows,
            "hook": bench.hook_rows,
        }
        rows = [row for name, group in groups.items() if options.only in (None, name) for row in group()]
        holds = all(row.holds() for row in rows)
        if rows:
            print("| Work | carry | Beside | Ratio | Target | Holds |", "|---|---|---|---|---|---|", *rows, sep="\n")
        if options.only in (None, "record"):
            if rows:
                print()
            holds &= record.report(bench.carry, bench.scratch, sizes)
        if options.only in (None, "sharing"):
            if options.only is None:
                print()
            holds &= sharing.report(bench.carry, bench.scratch)
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
