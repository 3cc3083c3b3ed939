"""The mod in the real Claude Code, whose compaction point is set far below the model's window of a million tokens."""

import json
import shutil

from harness import NOTE_REQUEST, PASSWORD, PROMPT, RULE, Call, Case, Claude, Request, Say

BRIEF_REQUEST = "Write a brief for a fresh session"
STATUS = "Refunds are half done, and rounding is still wrong."
BRIEF = f"# Add refunds to the cart\n## Status\n{STATUS}\n## Pending\n- [ ] Round to cents\n## Gotchas\n- None."
SECOND_PROMPT = "Cover partial refunds as well."
RESUME_MARKER = "[carry resume "
#: With this window the client compacts at 167,000 tokens.
WINDOW = ("--autocompact", "200k")


class Mod(Case):
    def setUp(self) -> None:
        super().setUp()
        self.claude = self.client(Claude)
        self.model.rule(lambda request: Say(BRIEF) if BRIEF_REQUEST in request.prompt else None)

    def fill(self, tokens: int) -> None:
        self.model.on(SECOND_PROMPT, Say("I began on the refunds.", tokens=tokens))
        self.claude.start(*WINDOW)
        self.claude.ask(PROMPT)
        self.claude.send(SECOND_PROMPT)

    def save(self) -> None:
        self.fill(120_000)
        self.claude.terminal.wait_for(r"71% of the compaction point.*9: Handoff")
        self.claude.terminal.press("9")
        self.claude.terminal.wait_for(r"Handoff saved: Add refunds to the cart.*9: Start fresh")

    def resumed(self) -> Request:
        """The fresh session's first request, checked to hold the handoff once and nothing of the old conversation."""
        request = self.model.wait_for_text(RESUME_MARKER)
        self.claude.terminal.wait_for(request.mark)
        self.assertEqual([message for message in request.messages if message.role == "assistant"], [])
        self.assertEqual(request.text.count(STATUS), 1)
        self.assertEqual(request.text.count("## Rules"), 1)
        self.assertEqual(request.text.count(RULE), 1)
        self.assertNotIn(PASSWORD, request.text)
        self.assertIn(NOTE_REQUEST, request.prompt.rpartition("Resume from a carry handoff.")[2])
        self.claude.terminal.wait_for(r'carry delivered ".+": 1 rule in force')

        later = self.claude.ask("Now round the refunds to cents.")
        self.assertEqual(later.text.count(RESUME_MARKER), 1)
        self.assertEqual(later.text.count(STATUS), 1)
        return request

    def test_two_keys_give_a_fresh_session_with_the_hooks_installed_too(self) -> None:
        self.carry("install", "claude", "--mod")
        self.save()
        self.claude.terminal.press("9")
        self.resumed()
        handoff = self.carry("handoff", "--stdout")
        self.assertIn("Add refunds to the cart", handoff.split("## Goal")[1].split("\n## ")[0])
        self.assertIn("Now round the refunds to cents.", handoff)

        # The hooks, which held back for the mod, serve a clear that is the user's own.
        self.claude.clear()
        self.assertEqual(self.claude.ask("What is left to do?").text.count("## Rules"), 1)

    def test_automatic_mode_needs_no_key(self) -> None:
        self.carry("install", "claude", "--mod")
        self.claude.write(".config/carry/config.toml", "[mod]\nauto = true\n")
        self.fill(140_000)
        self.resumed()

    def test_automatic_mode_waits_for_a_background_shell(self) -> None:
        self.carry("install", "claude", "--mod")
        self.claude.write(".config/carry/config.toml", "[mod]\nauto = true\n")
        shell = Call("Bash", {"command": "until [ -e done ]; do sleep 1; done", "run_in_background": True})
        self.model.on(SECOND_PROMPT, shell, Say("The build is running.", tokens=140_000))
        self.claude.start(*WINDOW, "--permission-mode", "default", "--allowedTools", "Bash")
        self.claude.ask(PROMPT)
        self.claude.send(SECOND_PROMPT)
        self.claude.terminal.wait_for("The automatic handoff is waiting")
        self.assertFalse(self.model.received(BRIEF_REQUEST))

        ended = Say("The build has ended.", tokens=141_000)
        self.model.rule(lambda request: ended if "<task-notification>" in request.prompt else None)
        (self.project / "done").touch()
        self.resumed()

    def test_the_commands_take_a_next_step_and_report(self) -> None:
        self.carry("install", "claude", "--mod")
        self.claude.start(*WINDOW)
        self.claude.ask(PROMPT)
        self.claude.enter("/handoff-now Write the refund tests", lambda: self.model.received(BRIEF_REQUEST))
        next_step = self.resumed().text.split("## Next step")[1].split("\n## ")[0]
        self.assertIn("Write the refund tests", next_step)
        self.claude.enter("/handoff-status", lambda: self.claude.terminal.shows("Last handoffs"))
        self.claude.terminal.wait_for(r"(?s)20,000 tokens, 11% .* \(167,000\).* ago · main · .*Add refunds")

    def test_a_new_window_offers_the_waiting_handoff_when_installed_from_a_marketplace(self) -> None:
        clone = self.home / "carry"
        shutil.copytree(self.repository, clone)
        self.run_program("claude", "plugin", "marketplace", "add", str(clone))
        self.run_program("claude", "plugin", "install", "carry@carry")
        self.save()
        self.claude.quit()
        self.claude.start(*WINDOW)
        self.claude.terminal.wait_for(r"A handoff is waiting: Add refunds to the cart")
        self.claude.terminal.press("9")
        self.resumed()

    def test_one_key_keeps_a_suggested_rule(self) -> None:
        rule = "Don't add comments to the code."
        self.carry("install", "claude", "--mod")
        for prompt in (f"Add discount codes to the cart. {rule}", "Build a newsletter signup form."):
            self.claude.start()
            self.claude.ask(prompt)
            self.claude.quit()
        self.claude.start()
        self.claude.terminal.wait_for(rf'Keep this rule from an earlier task\? "{rule}".*8: Keep')
        self.claude.terminal.press("8")
        self.claude.terminal.wait_for("Kept for every later session")
        rules = json.loads(self.carry("rules", "--json"))
        self.assertEqual([(it["text"], it["scope"], it["inForce"]) for it in rules], [(rule, "repository", True)])

        self.claude.clear()
        self.assertIn(rule, self.claude.ask("What is left to do?").text)

    def test_a_rate_limit_shows_a_command_that_works(self) -> None:
        self.carry("install", "claude", "--mod")
        self.claude.start()
        self.claude.ask_into_limit(PROMPT)
        self.claude.terminal.wait_for(r"Rate limit reached.*carry to \w+ \w{8}")
        assistant, session = self.claude.terminal.screen().rpartition("carry to ")[2].split()[:2]
        self.assertIn(assistant, self.carry("to", assistant, session, "--dry-run"))
