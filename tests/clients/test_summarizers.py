"""The summarizers that run a real client on the user's login."""

import json

from harness import PASSWORD, PROMPT, RULE, Case, Claude, Client, Codex, Gemini, RateLimit, Say, for_each_client

STATUS = "Refunds are half written, and @shop/money is to be used."
BRIEF = json.dumps({"description": "Add refunds", "goal": "Let customers get refunds.", "status": STATUS})
#: What a client would send along if it took the transcript's `@path` for a mention.
PRIVATE = "the words of a private file"


class Summarizers(Case):
    def prepare(self, kind: type[Client]) -> None:
        """A user with carry's hooks and MCP server in the client, and one session to summarize."""
        self.client(kind)
        self.carry("install", kind.name)
        (self.home / "private.txt").write_text(PRIVATE)
        record = {"type": "user", "uuid": "a", "parentUuid": None, "sessionId": "first", "cwd": str(self.project)}
        message = {"role": "user", "content": f"{PROMPT} Do not read @~/private.txt or @../../../private.txt"}
        folder = self.home / ".claude/projects/-home-dev-shop"
        folder.mkdir(parents=True)
        (folder / "first.jsonl").write_text(json.dumps({**record, "message": message}) + "\n")

    @for_each_client(Claude, Codex, Gemini)
    def test_the_brief_reaches_the_handoff(self, kind: type[Client]) -> None:
        self.prepare(kind)
        self.model.rule(lambda request: Say(BRIEF) if RULE in request.text else None)
        done = self.run_program("carry", "handoff", "--summarizer", f"{kind.name}-cli")
        handoff = (self.project / ".carry/handoff.md").read_text()
        self.assertIn(STATUS, handoff, done.stderr)
        self.assertIn(RULE, handoff)

        request = self.model.wait_for("the summarizer's", lambda request: RULE in request.text)
        self.assertIn("You write the brief of a handoff", request.text)
        self.assertFalse(self.model.received(PASSWORD))
        self.assertFalse(self.model.received(PRIVATE))
        # No hook gave it the handoff, and no MCP server its instructions or tools.
        self.assertFalse(self.model.received("carry:handoff"))
        self.assertFalse(self.model.received("get_handoff"))
        if kind is Codex:
            # It cannot be left without tools, but none of these is declared.
            self.assertNotRegex(request.text, "(?m)^(### `)?(exec_command|spawn_agent|web_search)`?$")
        else:
            self.assertEqual(request.tools, [])

        self.assertEqual([session["id"] for session in json.loads(self.carry("list", "--json"))], ["first"])
        self.assertEqual([path for path in self.home.rglob("carry-summarizer-*")], [])

    @for_each_client(Claude, Codex, Gemini)
    def test_a_rate_limit_leaves_the_built_in_handoff(self, kind: type[Client]) -> None:
        self.prepare(kind)
        self.model.rule(lambda _: RateLimit())
        done = self.run_program("carry", "handoff", "--summarizer", f"{kind.name}-cli")
        handoff = (self.project / ".carry/handoff.md").read_text()
        self.assertRegex(done.stderr, f"{kind.name}-cli gave no brief: .*(?i:limit|quota|429)")
        self.assertIn(f"{kind.name}-cli gave no brief", handoff)
        self.assertIn(RULE, handoff)
