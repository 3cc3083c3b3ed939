"""The failover that the picture shows. It runs inside the seal, and leaves its screens in the home folder."""

import json

from harness import RESUME, Call, Case, Claude, Codex, RateLimit, Say

#: The file in the home folder that has the screens: Claude Code's, carry's and Codex's.
SCREENS = "screens.json"
COMMAND = "carry run claude codex"
COLUMNS = 58

RULE = "Never use floats for money."
FIRST_REQUEST = f"Add refunds to the cart. {RULE}"
FIRST_ANSWER = "I added refund() in src/refund.py."
REFUND = "def refund(paid, returned):\n    return paid - sum(returned)\n"

SECOND_REQUEST = "Now write a test for refunds."
SECOND_ANSWER = "I picked up your request for a refund test, and wrote it with Decimal, since you ruled out floats."
TEST = """*** Begin Patch
*** Add File: test_refund.py
+from decimal import Decimal as D
+from src.refund import refund
+assert refund(D("9.90"), [D("2.40")]) == D("7.50")
*** End Patch"""


class Scene(Case):
    def test_failover(self) -> None:
        claude, codex = self.client(Claude), self.client(Codex)
        claude.write(".claude/settings.json", {"permissions": {"defaultMode": "acceptEdits"}})
        # On its alternate screen, Codex folds its tool calls away once it has answered.
        with (self.home / ".codex/config.toml").open("a") as settings:
            settings.write('[tui]\nalternate_screen = "never"\nshow_tooltips = false\n')
        self.env["COLORTERM"] = "truecolor"
        self.model.marks_answers = False

        # The first Enter comes once the window has its size.
        terminal = self.terminal("bash", "-c", f"read -rs; {COMMAND}")
        terminal.resize(COLUMNS, 70)
        terminal.press("Enter")
        terminal.wait_for("accept edits")
        terminal.settle()
        claude.terminal = terminal
        write = Call("Write", {"file_path": f"{self.project}/src/refund.py", "content": REFUND})
        self.model.on(FIRST_REQUEST, write, Say(FIRST_ANSWER))
        claude.send(FIRST_REQUEST)
        terminal.wait_for(FIRST_ANSWER[:14])
        terminal.settle()

        # The newer rule answers first, with a call that reads the handoff, so the first of these is never given.
        self.model.on(RESUME, Say(""), codex.tool_call("apply_patch", TEST), Say(SECOND_ANSWER))
        codex.follow_resume_prompts()
        self.model.rule(lambda request: RateLimit() if SECOND_REQUEST in request.prompt else None)
        claude.send(SECOND_REQUEST)

        # No key is pressed from here on.
        screens = []
        for sign in (claude.limited, "Going on in Codex"):
            terminal.wait_for(sign)
            screens.append(terminal.styled_screen())
        terminal.wait_for(r"floats\.")
        terminal.settle()
        screens.append(terminal.styled_screen())

        # The answers are scripted, so what they claim is checked here.
        last = self.model.wait_for("the last", lambda request: request.reply == Say(SECOND_ANSWER))
        self.assertIn(SECOND_REQUEST, last.results)
        self.assertIn(RULE, last.results)
        self.run_program("python3", "test_refund.py")
        (self.home / SCREENS).write_text(json.dumps(screens))
