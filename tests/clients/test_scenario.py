"""Each of the eight further clients does the recorded scenario, and the handoff has its facts.

With `--keep`, the scratch homes are what `tests/fixtures/<id>-<version>` is trimmed from.
"""

import json

from harness import MORE_CLIENTS, PASSWORD, RULE, Case, Cline, Continue, Pi, for_each_client, scenario


def section(page, heading):
    return page.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


class Scenario(Case):
    @for_each_client(*MORE_CLIENTS)
    def test_its_facts_are_on_the_page_of(self, kind):
        client = self.client(kind)
        scenario.prepare(self, client)
        client.start(*client.unasked)
        client.ask(scenario.DISCOUNTS)
        client.ask(scenario.REFUNDS)
        if kind is Continue:  # Its compaction erases the conversation, so only what carry has saved by then is left.
            self.carry("handoff")
            (file,) = self.home.glob(".continue/sessions/*-*.json")
            (self.home / "before-compaction.json").write_bytes(file.read_bytes())
        client.compact()
        client.ask_into_limit(scenario.TESTS)

        page = self.carry("handoff", "--stdout")
        self.assertRegex(section(page, "Next step"), f"Unanswered request:\n> {scenario.TESTS}")
        self.assertEqual("Stopped by a rate limit" in page, kind is not Continue)
        for fact in (RULE, "don't touch the migrations folder", "返金", "keep the codes in a dictionary"):
            self.assertIn(fact, page)
        self.assertNotIn(PASSWORD, page)
        files = section(page, "Files changed")
        for name in ("cart", "discount", "refund"):
            self.assertIn(f"./src/{name}.py", files)
        # Cline's editor creates a file that is missing.
        self.assertEqual("checkout.py" in files, kind is Cline)
        self.assertRegex(section(page, "Gotchas"), r"tests\.test_refund.*exit 1")
        self.assertNotRegex(section(page, "Gotchas"), r"tests\.test_cart.*exit 1(?!.*pass)")
        self.assertEqual(scenario.TODOS[2] in section(page, "Pending"), kind not in (Cline, Pi))

        (listed,) = json.loads(self.carry("list", "--json"))
        self.assertEqual((listed["source"], listed["cwd"]), (kind.name, str(self.project)))
        self.assertIn("also apply to shipping", self.carry("recall", "shipping"))
        self.assertNotIn("Records skipped", page)
