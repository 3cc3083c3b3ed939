"""A session that the user comes back to is told what another has done on its task."""

from harness import PROMPT, Case, Claude, Codex, Gemini, Say, for_each_client

TITLE = "Since your last turn"
OUTCOME = "The refund tests are written and pass."
LATER_REQUEST = "From now on, always round refunds down. Then cap them at the order total."


class Returning(Case):
    def go_on_elsewhere(self, other):
        """Has `other`, which has no hooks, take the task up and do one more request."""
        since = len(self.model.requests)
        self.model.on("Resume from a carry handoff", other.shell_call("touch tests.py"), Say(OUTCOME))
        other.terminal = self.terminal("carry", "to", other.name, "--yolo", "--", *other.arguments)
        other.wait_for_answer(since)
        other.ask(LATER_REQUEST)
        other.quit()

    def check_told_once(self, client):
        told = client.ask("What is left to do")
        self.assertEqual(told.text.count(TITLE), 1)
        for news in (OUTCOME, "cap them at the order total", "always round refunds down"):
            self.assertIn(news, told.text)
        self.assertEqual(client.ask("And after that").text.count(TITLE), 1)
        # What carry added is not taken for the user's words.
        self.assertNotIn(TITLE, self.carry("export"))

    @for_each_client()
    def test_the_open_window_learns_what_the_second_did(self, kind):
        first, second = self.client(kind), self.client(Gemini if kind is Codex else Codex)
        self.carry("install", first.name)
        first.start()
        first.ask(PROMPT)
        self.assertNotIn(TITLE, first.ask("Keep going with the refunds").text)
        first.ask_into_limit("Write the refund tests next.")
        self.go_on_elsewhere(second)
        self.check_told_once(first)

    @for_each_client()
    def test_a_resumed_session_learns_it(self, kind):
        first, second = self.client(kind), self.client(Gemini if kind in (Codex, Claude) else Codex)
        self.carry("install", first.name)
        first.start()
        first.ask(PROMPT)
        first.quit()
        self.go_on_elsewhere(second)
        first.attach(self.terminal("carry", first.name, "--", *first.arguments))
        self.check_told_once(first)
