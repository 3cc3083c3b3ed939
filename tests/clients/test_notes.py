"""Each client's model is asked for notes, and what it notes binds the other clients. A command's template does not."""

from harness import CLIENTS, NOTE_REQUEST, Case, Claude, Client, Codex, Gemini, Say, for_each_client

#: Nothing in its wording says that it lasts, so only the note can.
NOTED = "Prices are whole cents here"
TEMPLATE_RULE = "From now on never use tabs"
UNRELATED = "Build a newsletter signup form."
#: They leave a start hook's line on the screen. OpenCode's toast goes after a few seconds, so a test could miss it.
KEEP_THE_LINE = (Claude, Codex, Gemini)


def section(text: str, heading: str) -> str:
    return text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


class Notes(Case):
    @for_each_client()
    def test_a_noted_rule_binds_an_unrelated_session_of_another_client_from(self, kind: type[Client]) -> None:
        """Each client notes the rule once, and is bound by it once."""
        source, other = self.client(kind), self.client(CLIENTS[CLIENTS.index(kind) - 1])
        self.carry("install")
        self.model.on(NOTED, Say("The footer is fixed.", note=f'[carry] rule: "{NOTED}"'))
        source.start()
        first = source.ask(f"Fix the footer. {NOTED}.")
        self.assertIn(NOTE_REQUEST, first.text)
        self.assertNotIn("carry:handoff", first.text)
        source.clear()
        source.ask(UNRELATED)
        source.quit()

        other.start()
        given = other.ask("Translate the help page into French.").text
        self.assertIn(NOTE_REQUEST, given)
        self.assertIn(UNRELATED, section(given, "Goal"))
        self.assertIn(NOTED, section(given, "Rules"))
        self.assertEqual(given.count(NOTED), 1)
        if isinstance(other, KEEP_THE_LINE):
            other.terminal.wait_for('carry delivered "Build a newsletter signup form": 1 rule in force, 0 suggested')
        # Some clients record the request in the user's role.
        self.assertNotIn(NOTE_REQUEST, self.carry("handoff", "--stdout"))

    @for_each_client()
    def test_the_template_of_a_command_is_not_taken_for_the_users_words_in(self, kind: type[Client]) -> None:
        client = self.client(kind)
        self.carry("install")
        client.write_command("audit", f"Audit the code. {TEMPLATE_RULE}.")
        client.start()
        client.ask("Fix the footer.")
        client.ask_approving(f"{kind.command_prefix}audit the cart module", TEMPLATE_RULE)
        client.quit()
        handoff = self.carry("handoff", "--stdout")
        self.assertIn("audit the cart module", handoff)
        self.assertNotIn(TEMPLATE_RULE, handoff)
