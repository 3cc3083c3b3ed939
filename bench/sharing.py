"""What a pull costs as the clones that have pushed grow in number."""

import shutil
from pathlib import Path

from record import NOISE, Project, Row, measure, print_table
from sessions import NEWEST_REQUEST

CLONES = [2, 10, 20]
SESSIONS_EACH = 100


class Team(Project):
    """A project whose remote has the refs of several clones. Every other clone is a teammate's, but not the last."""

    def __init__(self, carry: Path, home: Path, clones: int) -> None:
        self.remote = home.with_name(f"{home.name}.git")
        super().__init__(carry, home, clones * SESSIONS_EACH)
        self.run(["git", "init", "--bare", self.remote])
        # A session names its folder, so the clones take turns in the one folder. Each has every nth session.
        files = sorted(self.sessions.rglob("*.jsonl"))
        unread = self.sessions.rename(home.with_name(f"{home.name}-sessions"))
        for clone in range(clones):
            self.reset()
            self.run(["git", "config", "user.email", "dev@example.test" if clone % 2 else f"dev{clone}@example.test"])
            for file in files[clone::clones]:
                file.parent.mkdir(parents=True, exist_ok=True)
                (unread / file.relative_to(self.sessions)).rename(file)
            self.run([carry, "push", "--yes"])
            shutil.rmtree(self.sessions)
        before = self.refs()
        self.run([carry, "decide", "Keep amounts in cents"])
        self.run([carry, "push"])
        self.changes = [(name, commit, before[name]) for name, commit in self.refs().items() if commit != before[name]]

    def reset(self) -> None:
        super().reset()
        self.run(["git", "remote", "add", "origin", self.remote])
        self.run(["git", "config", "user.email", "dev@example.test"])

    def refs(self) -> dict[str, str]:
        _, listed = self.run(["git", "-C", self.remote, "show-ref"])
        return {name: commit for commit, name in map(str.split, listed.splitlines())}

    def change_one_ref(self) -> None:
        """Moves the last clone's ref to the other of its two commits."""
        [(name, now, other)] = self.changes
        self.run(["git", "-C", self.remote, "update-ref", name, other])
        self.changes = [(name, other, now)]


def report(carry: Path, scratch: Path) -> bool:
    """Prints a Markdown table, and tells whether every target holds."""
    teams = [Team(carry, scratch / f"home-sharing-{clones}", clones) for clones in CLONES]
    linear = NOISE * CLONES[-1] / CLONES[0]
    first = Row("First pull", measure(teams, ["pull"], "From teammate", Team.reset), linear)
    if not all(NEWEST_REQUEST in team.run([carry, "show"])[1] for team in teams):
        first.fault = "the page lacks the newest session"
    rows = [
        first,
        Row("Pull with nothing new", measure(teams, ["pull"], "Nothing is new"), linear),
        Row("Pull with one ref changed", measure(teams, ["pull"], "From ", Team.change_one_ref), linear),
        Row("Start hook afterwards", measure(teams, ["hook", "claude"], NEWEST_REQUEST, Team.new_session), linear),
    ]
    sizes = [f"{clones} clones, {clones * SESSIONS_EACH:,} sessions" for clones in CLONES]
    print_table(sizes, f"Growth from {CLONES[0]} to {CLONES[-1]}", rows)
    return all(row.holds() for row in rows)
