"""`carry to` and `carry resume` start the real clients, with their stock permissions and nobody to answer a dialog."""

from harness import (
    ASKING,
    CLIENTS,
    NOTE_REQUEST,
    PASSWORD,
    PROMPT,
    RESUME,
    RULE,
    Case,
    Claude,
    Codex,
    Gemini,
    for_each_client,
)


class Launch(Case):
    def carry_to(self, client, *arguments, cwd=None):
        """Runs `carry to`, checks what reaches the model, and gives the request that ends the first turn."""
        since = len(self.model.requests)
        client.follow_resume_prompts()
        own = (*client.arguments, *ASKING.get(type(client), ()))
        client.terminal = self.terminal("carry", "to", client.name, *arguments, "--", *own, cwd=cwd)
        request = client.wait_for_answer(since)
        self.assertIn(RULE, request.results)
        self.assertEqual(request.text.count(NOTE_REQUEST), 1)
        self.assertFalse(self.model.received(PASSWORD, since))
        return request

    @for_each_client()
    def test_a_real_session_goes_on_in(self, kind):
        """Each client is the source once and the target once."""
        source, target = self.client(CLIENTS[CLIENTS.index(kind) - 1]), self.client(kind)
        source.start()
        source.ask(PROMPT)
        source.quit()

        self.carry_to(target)
        self.assertEqual(target.quit(), 0)
        self.assertEqual(self.run_program("git", "status", "--porcelain").stdout, "")

        # The new session carries the task on, and carry's own prompt is not taken for the user's.
        handoff = self.carry("handoff", "--stdout")
        self.assertIn(RULE, handoff)
        self.assertNotIn(RESUME, handoff)
        self.assertNotIn(NOTE_REQUEST, handoff)

    @for_each_client()
    def test_from_a_subfolder_and_with_no_files_in_the_project_then_resumed(self, kind):
        client, subfolder = self.client(kind), self.project / "src"
        self.write_session(subfolder)
        self.carry_to(client, "earlier", cwd=subfolder)
        client.quit()

        self.env["CARRY_IN_PROJECT"] = "false"
        self.run_program("rm", "-r", ".carry")
        last = self.carry_to(client, "earlier", "--next", "Round every refund down.", cwd=subfolder)
        self.assertIn("Round every refund down.", last.results)
        self.assertFalse((self.project / ".carry").exists())
        client.quit()

        client.attach(self.terminal("carry", kind.name, "--", *kind.arguments, cwd=self.home))
        self.assertIn(last.mark, client.ask("Where were we").text)

    @for_each_client()
    def test_the_model_and_the_plan_mode_are_set_in(self, kind):
        client = self.client(kind)
        self.write_session(self.project)
        switches = ("--model", client.other_model, *(() if kind is Codex else ("--plan",)))
        client.terminal = self.terminal("carry", "to", client.name, *switches, "--", *client.arguments)
        request = client.wait_for_answer()
        self.assertIn(client.other_model.rpartition("/")[2], request.body.get("model", request.path))
        if kind is not Codex:
            client.terminal.wait_for(r"(?i)\bplan\b( mode| ·| Shift)")

    @for_each_client(Codex, Gemini)
    def test_after_a_rate_limit_in_claude_code_the_request_goes_to(self, kind):
        claude, target = self.client(Claude), self.client(kind)
        claude.start()
        claude.ask(PROMPT)
        claude.ask_into_limit("Write the refund tests next.")
        self.assertIn("Write the refund tests next.", self.carry_to(target).results)
