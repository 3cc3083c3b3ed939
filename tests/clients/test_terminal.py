"""What carry does only on a terminal: the picker, the spinner and OSC 52."""

from harness import PASSWORD, RULE, Case, Codex

PICKER = "enter choose"


class OnATerminal(Case):
    def setUp(self):
        super().setUp()
        self.write_session(self.project)

    def test_the_picker_previews_a_handoff_and_hands_it_over(self):
        codex = self.client(Codex)
        codex.follow_resume_prompts()
        codex.terminal = terminal = self.terminal("carry")
        terminal.wait_for("Next step")
        self.assertNotIn(PASSWORD, terminal.screen())
        self.assertFalse((self.project / ".carry").exists())
        terminal.press("Enter")
        terminal.wait_for("3 Hand over to Codex")
        terminal.press("3")
        self.assertIn(RULE, codex.wait_for_answer().results)

    def test_the_picker_gives_the_terminal_back_on_every_exit(self):
        script = 'echo before; sh -c "echo \\$\\$ >~/pid; exec carry"; echo "exit $?"; stty -a'
        for way, code in [("Escape", 0), ("C-c", 130), ("TERM", 143), ("INT", 130)]:
            terminal = self.terminal("sh", "-c", script)
            terminal.wait_for(PICKER)
            if way.isupper():
                self.run_program("sh", "-c", f'kill -s {way} "$(cat ~/pid)"')
            else:
                terminal.press(way)
            terminal.wait_for_exit()
            self.assertRegex(terminal.screen(), rf"(?s)^before\s+exit {code}\s.* icanon .* echo ")

    def test_a_spinner_shows_until_ctrl_c(self):
        self.env["CARRY_SUMMARIZER_KEY_COMMAND"] = "sleep 600"
        self.env["OPENAI_BASE_URL"] = self.model.url
        terminal = self.terminal("carry", "handoff", "--summarizer", "openai")
        terminal.wait_for("Summarizing with openai")
        terminal.press("C-c")
        self.assertEqual(terminal.wait_for_exit(), 130)
        self.assertIn(RULE, (self.project / ".carry/handoff.md").read_text())

    def test_over_ssh_the_terminal_copies(self):
        self.env["SSH_CONNECTION"] = "from afar"
        script = "tmux set -g set-clipboard on; carry to clipboard; until tmux save-buffer ~/copied; do sleep 0.1; done"
        self.assertEqual(self.terminal("sh", "-c", script).wait_for_exit(), 0)
        self.assertIn(RULE, (self.home / "copied").read_text())
