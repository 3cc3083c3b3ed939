"""After `carry install`, the handoff reaches each client's model with nothing typed."""

import json
import re
from typing import Any

from harness import PASSWORD, PROMPT, RULE, Case, Claude, Codex, Say, for_each_client, wait_until
from harness.client import Client
from harness.messages import Request

#: The rule as a handoff lists it. Some clients keep the user's own prompt through a compaction.
LISTED_RULE = re.compile(rf"- {RULE}.*user request")


def deliveries(request: Request) -> int:
    return len(LISTED_RULE.findall(request.text))


class Hooks(Case):
    def install(self, kind: type[Client], *flags: str) -> Client:
        client = self.client(kind)
        self.carry("install", kind.name, *flags)
        return client

    def health(self, client: Client) -> Any:
        assistants = json.loads(self.carry("doctor", "--json"))["assistants"]
        return next(one["hooks"] for one in assistants if one["id"] == client.name)

    @for_each_client()
    def test_rule_returns(self, kind: type[Client]) -> None:
        client = self.install(kind)
        client.start()
        client.ask(PROMPT)
        client.quit()

        client.start()
        request = client.ask("Go on with the refunds.")
        self.assertEqual(deliveries(request), 1, "in the next session")
        self.assertEqual(deliveries(client.ask("Cover partial refunds too.")), 1, "and not again")

        client.clear()
        self.assertEqual(deliveries(client.ask("Test the refunds.")), 1, "after a clear")

        client.compact()
        self.assertEqual(deliveries(client.ask("Document the refunds.")), 1, "after a compaction")

        health = self.health(client)
        self.assertEqual((health["trusted"], health["lastFailure"]), (True, None))

    def test_rate_limit_between_claude_and_codex(self) -> None:
        claude, codex = self.install(Claude), self.install(Codex)
        claude.start()
        claude.ask_into_limit(PROMPT)

        codex.start()
        request = codex.ask("Go on with the refunds.")
        self.assertEqual(deliveries(request), 1)
        self.assertNotIn(PASSWORD, request.text)
        codex.ask_into_limit("Never round a refund down. Write the refund tests.")

        claude.clear()
        self.assertIn("Never round a refund down", claude.ask("Go on with the tests.").text)
