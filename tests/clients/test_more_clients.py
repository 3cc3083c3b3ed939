"""The eight further clients take a handoff over: at a launch, through hooks, at a limit and as a history."""

import json

from harness import (
    MORE_CLIENTS,
    NOTE_REQUEST,
    PASSWORD,
    PROMPT,
    RESUME,
    RULE,
    Case,
    Claude,
    Cline,
    Continue,
    Crush,
    Droid,
    Grok,
    Kilo,
    Kimi,
    Pi,
    RateLimit,
    Say,
    for_each_client,
)

IN_A_TERMINAL = tuple(kind for kind in MORE_CLIENTS if kind is not Droid)
LATER_RULE = "Always log the refund reason"
REQUEST = "Write the refund tests next."
FINDING = "The cart keeps its prices in one list."


def handoffs(request):
    return request.text.count("carry:handoff branch=")


class Launch(Case):
    def carry_to(self, client, *arguments, cwd=None):
        """Runs `carry to`, does what it asks of the user, and gives the request that ends the first turn."""
        since = len(self.model.requests)
        client.follow_resume_prompts()
        if isinstance(client, Crush):
            self.stand_in_for_the_clipboard()
        client.terminal = self.terminal("carry", "to", client.name, *arguments, cwd=cwd)
        if isinstance(client, Kimi):
            client.attach(client.terminal)
            client.send("go on")
        elif isinstance(client, Crush):
            client.attach(client.terminal)
            client.terminal.paste((self.home / "clipboard").read_text())
            client.terminal.settle()
            client.terminal.press("Enter")
        request = client.wait_for_answer(since)
        self.assertIn(RULE, request.text)
        self.assertEqual(request.text.count(NOTE_REQUEST), 1)
        self.assertFalse(self.model.received(PASSWORD, since))
        return request

    def stand_in_for_the_clipboard(self):
        program = self.home / "bin/wl-copy"
        program.parent.mkdir(exist_ok=True)
        program.write_text("#!/bin/sh\ncat >~/clipboard\n")
        program.chmod(0o755)
        self.env |= {"PATH": f"{program.parent}:{self.env['PATH']}", "WAYLAND_DISPLAY": "stand-in"}

    def assert_goes_on_with_the_task(self):
        handoff = self.carry("handoff", "--stdout")
        self.assertIn(RULE, handoff)
        self.assertNotIn(RESUME, handoff)
        self.assertNotIn(NOTE_REQUEST, handoff)
        self.assertEqual(self.run_program("git", "status", "--porcelain").stdout, "")

    @for_each_client(*IN_A_TERMINAL)
    def test_a_handoff_is_taken_over_and_the_session_resumed_in(self, kind):
        client = self.client(kind)
        self.write_session(self.project)
        self.carry_to(client)
        last = client.ask(f"Test the refunds in the cart. {LATER_RULE}.")
        if kind is Cline:
            self.assertTrue(client.terminal.shows("Auto-approve all disabled"))
        self.assertEqual(client.quit(), 0)
        self.assert_goes_on_with_the_task()
        self.assertIn(LATER_RULE, self.carry("handoff", "--stdout"))

        if kind is not Crush:  # The pinned version has no flag for that.
            client.attach(self.terminal("carry", kind.name, cwd=self.home))
            self.assertIn(last.mark, client.ask("Where were we").text)

    @for_each_client(*IN_A_TERMINAL)
    def test_a_handoff_outside_the_working_folder_is_taken_over_in(self, kind):
        self.write_session(self.project)
        self.carry_to(self.client(kind), "--here", cwd=self.project / "src")

    def test_a_handoff_is_taken_over_in_droid(self):
        self.client(Droid).follow_resume_prompts()
        self.write_session(self.project)
        self.carry("to", "droid", "--", "exec")
        self.assertIn(RULE, self.model.wait_for("the last", lambda request: request.mark).results)
        self.assert_goes_on_with_the_task()


class Hooks(Case):
    def ask(self, client, text):
        """Grok Build takes a hook's words only with the result of a call."""
        if isinstance(client, Grok):
            self.model.on(text, client.read_call(f"{self.project}/src/cart.py"))
        return client.ask(text)

    def assert_lists_tools(self, client, request):
        # A client may send its first requests before its MCP servers have answered.
        for turn in range(10):
            if "get_handoff" not in "".join(request.tools):
                request = client.ask(f"Look at refund {turn}.")
        self.assertIn(client.mcp_prefix + "recall", request.tools)

    @for_each_client(Cline, Droid, Grok, Kilo, Kimi, Pi)
    def test_a_rule_returns_in_a_new_session_and_after_a_compaction_in(self, kind):
        client = self.client(kind)
        self.carry("install", kind.name, "claude", "cursor")
        self.write_session(self.project)
        client.start(*client.unasked)
        for prompt in ("Go on with the refunds.", f"Test the refunds in the cart. {LATER_RULE}."):
            request = self.ask(client, prompt)
            self.assertEqual(handoffs(request), 1)
            self.assertIn(RULE, request.text)
            self.assertNotIn(PASSWORD, request.text)
            self.assertEqual("with the result of your first tool call" in request.text, kind is Grok)
        # Cline compacts only a conversation that has done some work.
        self.model.on("Read the cart", *[client.read_call(f"{self.project}/src/cart.py")] * 3)
        client.ask("Read the cart again.")
        client.compact()
        request = self.ask(client, "Document the refunds.")
        self.assertRegex(request.text, rf"- {LATER_RULE}.*user request")

        self.model.on("Look up", *client.mcp_calls("recall", {"query": "refund reason"}), Say("Found."))
        self.assertIn(LATER_RULE, client.ask("Look up the reason.").results)
        # What carry added is not taken for the user's words, and no hook of another assistant's has answered.
        self.assertNotIn(RULE, self.carry("export"))
        assistants = json.loads(self.carry("doctor", "--json"))["assistants"]
        self.assertEqual([one["id"] for one in assistants if (one["hooks"] or {}).get("lastRun")], [kind.name])
        self.assertFalse((self.home / ".local/share/carry/hooks/failures.log").exists())

    @for_each_client(Continue, Crush)
    def test_the_handoff_is_fetched_through_mcp_in(self, kind):
        client = self.client(kind)
        self.carry("install", kind.name)
        self.write_session(self.project)
        client.start(*client.unasked)
        self.assert_lists_tools(client, client.ask("Good morning."))
        self.model.on("Go on", *client.mcp_calls("get_handoff", {}))
        request = client.ask("Go on with the refunds.")
        self.assertIn(RULE, request.results)

    def test_a_model_that_follows_the_rules_file_gets_the_handoff_in_continue(self):
        client = self.client(Continue)
        self.carry("install", "continue")
        self.write_session(self.project)
        client.start(*client.unasked)
        self.assert_lists_tools(client, client.ask("Good morning."))
        self.model.on("Go on", *client.mcp_calls("start_session", {"assistant": "continue"}))
        request = client.ask("Go on with the refunds.")
        self.assertIn("get it once, before your first answer", request.text)
        self.assertIn(RULE, request.results)
        self.assertEqual(handoffs(request), 1)

    def test_a_template_is_not_taken_for_the_users_words_in_pi(self):
        client = self.client(Pi)
        self.carry("install", "pi")
        client.write_command("audit", "Audit the code. From now on never use tabs.")
        client.start()
        client.ask_approving("/audit the cart module", "never use tabs")
        handoff = self.carry("handoff", "--stdout")
        self.assertIn("/audit the cart module", handoff)
        self.assertNotIn("never use tabs", handoff)


class Run(Case):
    @for_each_client(Cline, Crush, Grok, Kilo, Kimi, Pi)
    def test_the_next_does_the_request_that_met_a_limit_in(self, kind):
        first, second = self.client(kind), self.client(Claude)
        self.model.rule(lambda request: RateLimit() if REQUEST in request.prompt else None)
        second.follow_resume_prompts()
        first.attach(self.terminal("carry", "run", first.name, second.name))
        first.ask(PROMPT.partition(" The database")[0])
        first.send(REQUEST)
        since, second.terminal = len(self.model.requests), first.terminal
        first.terminal.wait_for("was stopped by a usage limit(.|\n)*Going on in")
        taken_up = second.wait_for_answer(since)
        self.assertRegex(taken_up.results, f"Stopped by a rate limit(.|\n)*Unanswered request:(.|\n){{1,9}}{REQUEST}")
        self.assertIn(RULE, taken_up.results)

    def test_a_limit_is_noticed_in_the_session_that_carry_wrote_for_kimi(self):
        first, second = self.client(Kimi), self.client(Claude)
        self.write_session(self.project)
        self.model.rule(lambda request: RateLimit() if "Document the refunds" in request.prompt else None)
        second.follow_resume_prompts()
        first.attach(self.terminal("carry", "run", "--plan", first.name, second.name))
        first.send("Document the refunds.")
        since, second.terminal = len(self.model.requests), first.terminal
        first.terminal.wait_for("was stopped by a usage limit(.|\n)*Going on in")
        self.assertRegex(second.wait_for_answer(since).results, "Unanswered request:[^#]*Document the refunds")


class History(Case):
    @for_each_client(Cline, Continue, Grok, Kilo, Kimi, Pi)
    def test_another_assistants_turns_reach_the_model_of(self, kind):
        source, target = self.client(Claude), self.client(kind)
        self.model.on("Which file", Say(FINDING))
        source.start()
        source.ask(PROMPT)
        source.ask("Which file holds the prices")
        source.quit()

        target.attach(self.terminal("carry", "to", target.name, "--history"))
        target.terminal.wait_for(FINDING)
        self.assertEqual(json.loads(self.carry("list", "--json", "--source", target.name)), [])
        request = target.ask("Now add a discount")
        self.assertTrue(any(message.role == "assistant" and FINDING in message.text for message in request.messages))
        self.assertEqual(request.text.count("# Handoff: shop"), 1)
        self.assertNotIn(PASSWORD, request.text)
        self.assertEqual(target.quit(), 0)
        handoff = self.carry("handoff", "--stdout")
        self.assertEqual(
            [handoff.count(words) for words in (RULE, "Which file holds", "Now add a discount")], [1, 1, 1]
        )

    @for_each_client(Grok, Pi)
    def test_the_open_request_is_done_with_no_key_pressed_in(self, kind):
        target = self.client(kind)
        self.write_session(self.project)
        target.terminal = self.terminal("carry", "to", target.name, "--history")
        request = target.wait_for_answer()
        self.assertIn("Do the request under Next step", request.prompt)
        self.assertIn("(No reply was recorded.)", request.text)
