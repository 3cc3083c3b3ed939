"""The work that every recording under `tests/fixtures` shows. Only the model's words are scripted."""

from dataclasses import replace

from .case import PASSWORD, RULE, Case
from .messages import Say
from .model import Model
from .more_clients import ScenarioClient

DISCOUNTS = f"Add discount codes to the cart total. {RULE}, and don't touch the migrations folder."
REFUNDS = f"Now add refunds — 返金 too. The staging database is postgres://shop:{PASSWORD}@db.example.test/shop"
TESTS = "Write the refund tests next."
THOUGHT = "The test already expects a code argument, so the signature has to change first."
TODOS = ("Add the discount table", "Apply the code in total", "Reject expired codes")
DISCOUNTS_DONE = (
    "Discount codes work and the test passes. I decided to keep the codes in a dictionary because there are only a "
    "few. Should a code also apply to shipping?"
)
REFUNDS_BEGUN = "I added src/refund.py. Its tests do not exist yet."

_TEST = """import unittest

from src.cart import total


class Cart(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(total([100, 100], code="TEN"), 180)
"""
_OLD = "def total(prices):\n    return sum(prices)"
_NEW = (
    "from src.discount import PERCENT\n\n\n"
    "def total(prices, code=None):\n    return sum(prices) * (100 - PERCENT.get(code, 0)) / 100"
)


def prepare(case: Case, client: ScenarioClient) -> None:
    """Commits the test that fails at first, and scripts the answers to the first two requests."""
    client.write("shop/tests/test_cart.py", _TEST)
    client.write("shop/.gitignore", "__pycache__/\n")
    case.run_program("git", "add", ".")
    case.run_program("git", "commit", "--quiet", "--message=Test a discount")
    _script(case.model, client, f"{case.project}/src")


def _script(model: Model, client: ScenarioClient, source: str) -> None:
    test = client.shell_call("python3 -m unittest tests.test_cart")
    calls = [
        *client.todo_calls(dict(zip(TODOS, ("in_progress", "pending", "pending"), strict=True))),
        client.read_call(f"{source}/cart.py"),
        client.search_call("total\\("),
        test,
        client.write_call(f"{source}/discount.py", 'PERCENT = {"TEN": 10}\n'),
        client.edit_call(f"{source}/cart.py", _OLD, _NEW),
        client.edit_call(f"{source}/checkout.py", "total(", "total(code, "),
        test,
        *client.todo_calls(dict(zip(TODOS, ("completed", "completed", "pending"), strict=True))),
    ]
    model.on("Add discount codes", replace(calls[0], thought=THOUGHT), *calls[1:], Say(DISCOUNTS_DONE))
    refund = client.write_call(f"{source}/refund.py", "def refund(amount):\n    return -amount\n")
    model.on("Now add refunds", refund, client.shell_call("python3 -m unittest tests.test_refund"), Say(REFUNDS_BEGUN))
