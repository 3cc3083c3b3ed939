"""After `carry install`, the handoff reaches each client's model with nothing typed."""

import json
import re

from harness import ASKING, PASSWORD, PROMPT, RULE, Call, Case, Claude, Codex, for_each_client

TOOLS = ("get_handoff", "recall", "list_sessions", "record_decision", "save_brief")
BEFORE_CLEAR = "Never round a refund down"
BEFORE_COMPACTION = "Always log the refund reason"
STATUS = "Partial refunds wait for the tax table."
BRIEF = f"# Refunds\n## Status\n{STATUS}"
COMPACT_ALL = "Write a brief of this conversation"


def listed(rule, request):
    """How often a handoff lists `rule`. Some clients keep the user's own prompt through a compaction."""
    return len(re.findall(rf"- {rule}.*user request", request.text))


def handoffs(request):
    return request.text.count("carry:handoff branch=")


class Hooks(Case):
    def install(self, kind, *flags):
        client = self.client(kind)
        self.carry("install", kind.name, *flags)
        return client

    def assert_given_once(self, request, *rules):
        self.assertEqual([handoffs(request), *(listed(rule, request) for rule in rules)], [1] * (1 + len(rules)))

    def assert_healthy(self, client):
        assistants = json.loads(self.carry("doctor", "--json"))["assistants"]
        hooks = next(one["hooks"] for one in assistants if one["id"] == client.name)
        log = self.home / ".local/share/carry/hooks/failures.log"
        self.assertEqual(log.read_text() if log.exists() else "", "")
        self.assertTrue(hooks["trusted"] and hooks["lastRun"], hooks)

    def assert_lists_tools(self, client, request):
        if isinstance(client, Codex):
            self.model.on("Which tools", Call("exec", "text(ALL_TOOLS.map((tool) => tool.name).join(' '));"))
            request = client.ask("Which tools are there for the refunds")
        self.assertEqual([tool for tool in TOOLS if client.mcp_prefix + tool not in request.text], [])

    @for_each_client()
    def test_a_rule_returns_in_the_next_session_and_after_a_clear_and_a_compaction_in(self, kind):
        client = self.install(kind)
        client.start()
        self.assertEqual(handoffs(client.ask(PROMPT)), 0)
        client.quit()

        since = len(self.model.requests)
        client.start()
        self.assert_given_once(client.ask("Go on with the refunds."), RULE)
        self.assert_given_once(client.ask(f"Cover partial refunds in the cart too. {BEFORE_CLEAR}."), RULE)
        client.clear()
        self.assert_given_once(client.ask(f"Test the refunds in the cart. {BEFORE_COMPACTION}."), RULE, BEFORE_CLEAR)
        client.compact()
        for prompt in ("Document the refunds.", "Tidy the refunds up."):
            request = client.ask(prompt)
            self.assert_given_once(request, RULE, BEFORE_CLEAR, BEFORE_COMPACTION)

        self.assert_lists_tools(client, request)
        self.assertFalse(self.model.received(PASSWORD, since))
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
        print("approvals", approvals)
        self.assertIn("Saved the handoff", request.results)
        client.clear()
        request = client.ask("Finish the refunds.")
        self.assert_given_once(request, RULE, BEFORE_COMPACTION)
        self.assertIn(STATUS, request.text)
        self.assertNotIn(COMPACT_ALL, request.text)
        self.assert_healthy(client)

    def test_a_rule_typed_into_a_rate_limit_goes_from_claude_code_to_codex_and_back_and_is_recalled(self):
        claude, codex = self.install(Claude), self.install(Codex)
        claude.start()
        claude.ask_into_limit(PROMPT)

        codex.start()
        request = codex.ask("Go on with the refunds.")
        self.assert_given_once(request, RULE)
        self.assertIn("Stopped by a rate limit", request.text)
        self.assertNotIn(PASSWORD, request.text)
        codex.ask_into_limit(f"Write the refund tests. {BEFORE_CLEAR}.")

        claude.quit()
        claude.start(*ASKING[Claude])
        request = claude.ask("Go on with the tests.")
        self.assert_given_once(request, RULE, BEFORE_CLEAR)
        self.assertIn("Write the refund tests.", request.text)
        self.model.on("Look up", *claude.mcp_calls("recall", {"query": "refund tests"}))
        request, _ = claude.ask_approving("Look up what I asked Codex.", "Look up what")
        self.assertRegex(request.results, "(?is)codex.*Write the refund tests")
