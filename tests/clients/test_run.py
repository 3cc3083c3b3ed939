"""`carry run` goes from one real client to the next at a usage limit, with no key pressed."""

import os
import signal
from pathlib import Path

from harness import (
    PASSWORD,
    PROMPT,
    RULE,
    Case,
    Claude,
    Codex,
    Copilot,
    Gemini,
    OpenCode,
    Qwen,
    RateLimit,
    for_each_client,
    wait_until,
)

REQUEST = "Write the refund tests next."


def processes_of(client):
    """The ids of the processes whose program is a part of this client's package."""

    def is_its(folder):
        try:
            words = (folder / "cmdline").read_text().split("\0")[:3]
            return any(f"/clients/{client.name}-" in path for path in [os.readlink(folder / "exe"), *words])
        except OSError:
            return False

    return [int(folder.name) for folder in Path("/proc").glob("[0-9]*") if is_its(folder)]


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


class Run(Case):
    def start_run(self, first, *others):
        first.attach(self.terminal("carry", "run", first.name, *(other.name for other in others)))
        first.ask(PROMPT)
        self.assertTrue(processes_of(first))

    def refuse(self, refusal=None, times=1000):
        """Has the model refuse `REQUEST` where the user typed it."""

        def rule(request):
            refused = sum(isinstance(earlier.reply, RateLimit) for earlier in self.model.requests)
            return (refusal or RateLimit()) if REQUEST in request.prompt and refused < times else None

        self.model.rule(rule)

    def check_switch(self, first, second):
        """Sends the request that meets the limit. From then on no key is pressed until the second has answered."""
        second.follow_resume_prompts()
        first.send(REQUEST)
        since, second.terminal = len(self.model.requests), first.terminal
        first.terminal.wait_for("was stopped by a usage limit(.|\n)*Going on in")
        self.assertEqual(processes_of(first), [])
        self.assertTrue(first.terminal.is_plain())

        taken_up = second.wait_for_answer(since)
        self.assertIn("Then do the request under Next step.", taken_up.prompt)
        self.assertRegex(taken_up.results, f"Stopped by a rate limit(.|\n)*Unanswered request:(.|\n){{1,9}}{REQUEST}")
        self.assertIn(RULE, taken_up.results)
        self.assertNotIn(PASSWORD, taken_up.text)
        self.assertEqual(second.quit(), 0)
        return taken_up

    @for_each_client()
    def test_the_next_does_the_request_that_met_a_limit_in(self, kind):
        first, second = self.client(kind), self.client(Claude if kind is Codex else Codex)
        self.refuse()
        self.start_run(first, second)
        taken_up = self.check_switch(first, second)
        if kind is Codex:
            self.assertIn("Its reset time is", taken_up.results)

    def test_codex_stays_out_of_a_daemon_that_is_running(self):
        beside, first, second = self.client(Codex), self.client(Codex), self.client(Claude)
        beside.attach(self.terminal("codex"))
        beside.ask("Fix the dates in the feed.")
        earlier, since = set(processes_of(first)), len(self.model.requests)
        self.refuse()
        first.attach(self.terminal("carry", "run", first.name, second.name))
        first.wait_for_answer(since)
        first.send(REQUEST)
        first.terminal.wait_for("Going on in Claude Code")
        self.assertLessEqual(set(processes_of(first)), earlier)

    def test_opencode_is_not_left_to_wait_for_an_hour(self):
        first, second = self.client(OpenCode), self.client(Claude)
        self.carry("install", "opencode")
        self.refuse(RateLimit(retry_after=3600))
        self.start_run(first, second)
        self.assertIn("Its reset time is", self.check_switch(first, second).results)

    @for_each_client(Claude, Copilot, Qwen)
    def test_a_retry_that_succeeds_keeps_the_user_in(self, kind):
        """The wait before the retry is longer than a limit has to stand."""
        first, second = self.client(kind), self.client(Codex)
        self.refuse(RateLimit(retry_after=8), times=1)
        self.start_run(first, second)
        self.assertIn(REQUEST, first.ask(REQUEST).prompt)
        self.assertTrue(any(isinstance(request.reply, RateLimit) for request in self.model.requests))
        self.assertEqual(first.quit(), 0)
        self.assertFalse(first.terminal.shows("usage limit"))

    @for_each_client(Claude, Codex)
    def test_a_limit_in_another_window_does_not_end(self, kind):
        first, second, beside = self.client(kind), self.client(Gemini), self.client(kind)
        self.start_run(first, second)
        beside.start()
        beside.ask_into_limit(REQUEST)
        # A second limit, some seconds later, shows that carry has had time to act on the first.
        beside.ask_into_limit("Now add the receipts.")
        beside.quit()
        first.ask("Where were we")
        self.assertEqual(first.quit(), 0)

    def test_ctrl_c_in_the_countdown_starts_nothing(self):
        first, second = self.client(Claude), self.client(Codex)
        self.refuse()
        self.start_run(first, second)
        first.send(REQUEST)
        first.terminal.wait_for("Going on in Codex")
        first.terminal.press("C-c")
        self.assertEqual(first.terminal.wait_for_exit(), 130)
        self.assertEqual(processes_of(first) + processes_of(second), [])
        self.assertIn(REQUEST, self.carry("show"))

    @for_each_client(Claude, Codex, Qwen)
    def test_killing_carry_leaves_nothing_of(self, kind):
        first = self.client(kind)
        self.start_run(first)
        (carry,) = set(map(parent_of, processes_of(first))) - set(processes_of(first))
        os.kill(carry, signal.SIGKILL)
        wait_until("the client to be gone", lambda: not processes_of(first))
