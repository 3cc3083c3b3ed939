"""After `carry install`, the handoff reaches each client's model with nothing typed."""

import json
import re
import shutil

from harness import (
    ASKING,
    NOTE_REQUEST,
    PASSWORD,
    PROMPT,
    RULE,
    Call,
    Case,
    Claude,
    Codex,
    Copilot,
    Gemini,
    OpenCode,
    Qwen,
    Say,
    for_each_client,
    wait_until,
)

TOOLS = ("get_handoff", "recall", "list_sessions", "record_decision", "save_brief")
BEFORE_CLEAR = "Never round a refund down"
BEFORE_COMPACTION = "Always log the refund reason"
STATUS = "Partial refunds wait for the tax table."
BRIEF = f"# Refunds\n## Status\n{STATUS}"
COMPACT_ALL = "Write a brief of this conversation"
SAVE_ON_A_RATE_LIMIT = (Claude, OpenCode, Qwen)
ASK_BEFORE_SAVING = (Gemini, Copilot, Qwen)
#: Their hooks are not told that a script runs the session.
GIVE_SCRIPTS_A_HANDOFF = (Gemini, Copilot, Qwen)


def given(request):
    """The request without the files that Qwen Code attaches again after a compaction, a launch's among them."""
    return re.sub(r"(?s)Recently accessed file.*?/carry:handoff -->", "", request.text)


def listed(rule, request):
    """How often a handoff lists `rule`. Some clients keep the user's own prompt through a compaction."""
    return len(re.findall(rf"- {rule}.*user request", given(request)))


def handoffs(request):
    return given(request).count("carry:handoff branch=")


class Hooks(Case):
    def install(self, kind, *flags):
        """Installs for all six, as users do: some clients also load what is meant for another."""
        client = self.client(kind)
        self.carry("install", *flags)
        return client

    def assert_given_once(self, request, *rules):
        self.assertEqual([handoffs(request), *(listed(rule, request) for rule in rules)], [1] * (1 + len(rules)))
        self.assertIn(NOTE_REQUEST, request.text)
        self.assertNotIn(PASSWORD, request.text)

    def assert_healthy(self, client):
        assistants = json.loads(self.carry("doctor", "--json"))["assistants"]
        hooks = next(one["hooks"] for one in assistants if one["id"] == client.name)
        log = self.home / ".local/share/carry/hooks/failures.log"
        self.assertEqual(log.read_text() if log.exists() else "", "")
        self.assertTrue(hooks["trusted"] and hooks["lastRun"], hooks)

    def wait_until_saved(self, text):
        file = self.project / ".carry/handoff.md"
        wait_until(f"{text!r} to be saved", lambda: file.exists() and text in file.read_text())

    def assert_lists_tools(self, client, request):
        if isinstance(client, Codex):
            self.model.on("Which tools", Call("exec", "text(ALL_TOOLS.map((tool) => tool.name).join(' '));"))
            request = client.ask("Which tools are there for the refunds")

        def missing(request):
            return [tool for tool in TOOLS if client.mcp_prefix + tool not in request.text]

        # A client may send its first requests before its MCP servers have answered.
        for turn in range(10):
            if missing(request) and not isinstance(client, Codex):
                request = client.ask(f"Look at refund {turn}.")
        self.assertEqual(missing(request), [])

    @for_each_client()
    def test_a_rule_returns_in_the_next_session_and_after_a_clear_and_a_compaction_in(self, kind):
        client = self.install(kind)
        client.arguments = ()  # Codex runs in its shared daemon, as it does for users.
        client.start()
        self.assertEqual(handoffs(client.ask(PROMPT)), 0)
        client.quit()
        if kind is not Codex:  # Its session ends only with the daemon.
            self.wait_until_saved(RULE)

        client.start()
        self.assert_given_once(client.ask("Go on with the refunds."), RULE)
        self.assert_given_once(client.ask(f"Cover partial refunds in the cart too. {BEFORE_CLEAR}."), RULE)
        client.clear()
        # `RULE` binds only its task, so it outlasts the compaction only in a session that goes on with that.
        self.assert_given_once(client.ask(f"Go on and test the refunds. {BEFORE_COMPACTION}."), RULE, BEFORE_CLEAR)
        client.compact()
        for prompt in ("Document the refunds.", "Tidy the refunds up."):
            request = client.ask(prompt)
            self.assert_given_once(request, RULE, BEFORE_CLEAR, BEFORE_COMPACTION)

        self.assert_lists_tools(client, request)
        self.assert_healthy(client)

    @for_each_client()
    def test_after_carry_to_a_rule_returns_and_compact_all_saves_its_brief_in(self, kind):
        client = self.install(kind)
        self.write_session(self.project)
        client.follow_resume_prompts()
        client.attach(self.terminal("carry", "to", kind.name, "--", *kind.arguments, *ASKING.get(kind, ())))
        self.assert_given_once(client.wait_for_answer(), RULE)

        self.assert_given_once(client.ask(f"Test the refunds in the cart. {BEFORE_COMPACTION}."), RULE)
        client.compact()
        self.assert_given_once(client.ask("Document the refunds."), RULE, BEFORE_COMPACTION)

        self.model.on(COMPACT_ALL, *client.mcp_calls("save_brief", {"brief": BRIEF, "all": True}))
        request, approvals = client.ask_approving(f"{kind.command_prefix}compact-all ", COMPACT_ALL)
        self.assertEqual(approvals, int(kind in ASK_BEFORE_SAVING))
        self.assertIn("Saved the handoff", request.results)
        client.clear()
        request = client.ask("Finish the refunds.")
        self.assert_given_once(request, RULE, BEFORE_COMPACTION)
        self.assertIn(STATUS, request.text)
        self.assertNotIn(COMPACT_ALL, request.text)
        self.assert_healthy(client)

    @for_each_client()
    def test_a_projects_own_installation_works_in(self, kind):
        client = self.install(kind, "--project")
        self.write_session(self.project)
        if kind is Qwen:  # A server that is approved while it is still starting up connects only at its next start.
            client.start()
            client.quit()
        client.start()
        request = client.ask("Go on with the refunds.")
        self.assert_given_once(request, RULE)
        self.assert_lists_tools(client, request)
        client.ask_approving(f"{kind.command_prefix}compact-all ", COMPACT_ALL)
        self.assert_healthy(client)

        if kind in SAVE_ON_A_RATE_LIMIT:
            client.ask_into_limit(f"Write the refund tests. {BEFORE_CLEAR}.")
            self.wait_until_saved(BEFORE_CLEAR)

        self.run_program(kind.name, kind.headless, "Lint the cart.")
        script = self.model.wait_for("the script's", lambda one: not one.chore and "Lint the cart." in one.prompt)
        self.assertEqual(handoffs(script), int(kind in GIVE_SCRIPTS_A_HANDOFF))
        self.assertEqual(NOTE_REQUEST in script.text, kind in GIVE_SCRIPTS_A_HANDOFF)

    def test_a_compression_that_gemini_does_not_announce_is_made_up_for(self):
        gemini = self.install(Gemini)
        gemini.start()
        self.model.on(RULE, Say("Noted.", tokens=900_000))
        gemini.ask(PROMPT.partition(" The database")[0])
        gemini.ask("Test the refunds.")
        self.assertTrue(any(request.chore == "compaction" for request in self.model.requests))
        for prompt in ("Document the refunds.", "Tidy the refunds up."):
            self.assert_given_once(gemini.ask(prompt), RULE)

    def test_without_mcp_a_brief_leaves_the_sandbox_of_codex_as_an_edit(self):
        codex = self.install(Codex)
        self.write_session(self.project)
        codex.start()
        codex.ask("Go on with the refunds.")
        command = codex.shell_call(f"echo '{STATUS}' | {shutil.which('carry')} compact-all --brief -")
        edit = codex.shell_call(f"sed -i 's/^## Rules$/## Status\\n{STATUS}\\n\\n&/' .carry/handoff.md")
        self.model.on(COMPACT_ALL, command, edit)
        request, approvals = codex.ask_approving("$compact-all ", COMPACT_ALL)
        self.assertEqual(approvals, 0)
        self.assertIn("Read-only file system", request.results)
        codex.clear()
        self.assertRegex(codex.ask("Finish the refunds.").text, rf"## Status\n.*edited.*\n> {STATUS}")

    def test_a_rule_typed_into_a_rate_limit_goes_from_claude_code_to_codex_and_back_and_is_recalled(self):
        claude, codex = self.client(Claude), self.install(Codex)
        claude.start()
        claude.ask_into_limit(PROMPT)

        codex.start()
        request = codex.ask("Go on with the refunds.")
        self.assert_given_once(request, RULE)
        self.assertIn("Stopped by a rate limit", request.text)
        codex.ask_into_limit(f"Write the refund tests. {BEFORE_CLEAR}.")

        claude.quit()
        claude.start(*ASKING[Claude])
        request = claude.ask("Go on with the tests.")
        self.assert_given_once(request, RULE, BEFORE_CLEAR)
        self.assertIn("Write the refund tests.", request.text)
        self.model.on("Look up", *claude.mcp_calls("recall", {"query": "refund tests"}))
        request, _ = claude.ask_approving("Look up what I asked Codex.", "Look up what")
        self.assertRegex(request.results, "(?is)codex.*Write the refund tests")
