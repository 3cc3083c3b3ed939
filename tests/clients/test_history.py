"""`carry to --history` writes one real client's conversation as a session that another resumes."""

import json

from harness import (
    CLIENTS,
    NOTE_REQUEST,
    PASSWORD,
    PROMPT,
    RULE,
    Case,
    Claude,
    Codex,
    Copilot,
    Qwen,
    Say,
    for_each_client,
)

FINDING = "The cart keeps its prices in one list."
QUESTION = "Which file holds the prices"


class History(Case):
    def sessions_of(self, client):
        return json.loads(self.carry("list", "--json", "--source", client.name))

    def resume(self, target):
        target.attach(self.terminal("carry", "to", target.name, "--history", "--", *target.arguments))

    @for_each_client()
    def test_another_assistants_turns_reach_the_model_of(self, kind):
        source, target = self.client(CLIENTS[CLIENTS.index(kind) - 1]), self.client(kind)
        self.carry("install", target.name)
        self.model.on(QUESTION, source.read_call(str(self.project / "src/cart.py")), Say(FINDING))
        source.start()
        source.ask(PROMPT)
        source.ask(QUESTION)
        source.quit()

        self.resume(target)
        target.terminal.wait_for(FINDING)
        self.assertEqual(self.sessions_of(target), [])

        request = target.ask("Now add a discount")
        turns = [(message.role, message.text) for message in request.messages if message.role != "system"]
        order = [
            next(
                at
                for at, (role, text) in enumerate(turns)
                if role == wanted and words in text[: 9999 if first else 400]
            )
            for wanted, words, first in [
                ("user", "# Handoff: shop", True),
                ("assistant", "Noted.", False),
                ("user", QUESTION, False),
                ("assistant", FINDING, False),
            ]
        ]
        self.assertEqual(order, sorted(set(order)))
        self.assertRegex(turns[order[-1]][1], r"\((Opened|Ran) `.*cart\.py")
        self.assertEqual({role for role, _ in turns}, {"user", "assistant"})
        self.assertEqual(request.text.count("# Handoff: shop"), 1)
        self.assertIn(NOTE_REQUEST, turns[order[0]][1])
        self.assertNotIn(PASSWORD, request.text)
        self.assertEqual(target.quit(), 0)

        # Now that it has been used it is listed, and only its own turn is added to the task.
        (session,) = self.sessions_of(target)
        self.assertNotIn(QUESTION, self.carry("export", session["id"]))
        handoff = self.carry("handoff", "--stdout")
        self.assertEqual([handoff.count(words) for words in (RULE, QUESTION, "Now add a discount")], [1, 1, 1])

    @for_each_client(Claude, Codex, Copilot, Qwen)
    def test_the_open_request_is_done_with_no_key_pressed_in(self, kind):
        target = self.client(kind)
        self.write_session(self.project)
        target.terminal = self.terminal("carry", "to", target.name, "--history", "--", *target.arguments)
        request = target.wait_for_answer()
        self.assertIn("Do the request under Next step", request.prompt)
        self.assertIn("(No reply was recorded.)", request.text)
