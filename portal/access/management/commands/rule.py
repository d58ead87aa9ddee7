"""List, add or lift access rules.

For example: hramba rule block domain example.si --reason 'Court order'.
"""

from typing import Any

from django.core.management.base import CommandParser

from ingest.access.rule_entries import rule_as_json
from ingest.access.rules import put_in_force, remove_rule
from ingest.access.typed_rules import READING_ROOM_ROLES, typed_rule
from ingest.archive.models import Rule
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from portal.access.outcomes import RuleOutcome
from portal.access.targets import original_target
from portal.common.fields import typed_day

TERMS = ("until", "age_days", "networks", "role", "reason")


def _word(text: str) -> str:
    return text.lower().replace("-", "_")


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        actions = ["list", "lift", *Rule.Effect.values]
        parser.add_argument("action", nargs="?", default="list", type=_word, choices=actions)
        parser.add_argument(
            "what", nargs="*", help=f"a scope ({', '.join(Rule.Scope.values)}) and its target; for lift, rules' numbers"
        )
        parser.add_argument("--reason", help="shown to readers; a block needs one")
        parser.add_argument("--until", metavar="DAY", help="the day on which an embargo or an exception ends")
        parser.add_argument("--age-days", type=int, metavar="N", help="embargo captures younger than this")
        parser.add_argument(
            "--networks", action="append", help="those of a reading room or an exception, separated by commas"
        )
        parser.add_argument("--role", type=_word, choices=READING_ROOM_ROLES, help="opens it anywhere, from this up")
        parser.add_argument("--keep-exceptions", action="store_true", help="keep the older exceptions inside the rule")

    def handle(self, *args: Any, action: str, what: list[str], keep_exceptions: bool, **options: Any) -> None:
        terms = {name: options[name] for name in TERMS if options[name] is not None}
        outcome = None
        if action in ("list", "lift") and (terms or keep_exceptions):
            raise Refusal(f"“hramba rule {action}” takes none of a new rule's options.")
        if action == "list" and what:
            raise Refusal("“hramba rule list” lists all the rules, and takes no scope or target.")
        if action == "list":
            rules = [rule_as_json(rule) for rule in Rule.objects.order_by("id")]
        elif action == "lift":
            rules = self._lift(what)
        else:
            outcome = self._add(action, what, terms, keep_exceptions)
            rules = [rule_as_json(outcome.change.rule)]
            for notice in filter(None, [outcome.confirmation, *outcome.warnings]):
                self.warn(notice)
        if options["json"]:
            self.write_json({"rules": rules} | (outcome.as_json() if outcome else {}))
            return
        for rule in rules:
            shown = ", ".join(f"{name} {rule[name]}" for name in TERMS if rule[name])
            self.stdout.write(f"{rule['id']}\t{rule['effect']}\t{rule['scope']}\t{rule['target']}\t{shown}".strip())
        if not rules:
            self.warn("There are no rules: everything published is open.")

    def _add(self, effect: str, what: list[str], terms: dict[str, Any], keep_exceptions: bool) -> RuleOutcome:
        if len(what) != 2:
            raise Refusal(f"Name a scope and its target, such as: hramba rule {effect} domain example.si")
        if "until" in terms:
            terms["until"] = typed_day(terms["until"])
        if "networks" in terms:
            terms["networks"] = ",".join(terms["networks"]).strip() or ","  # Empty is refused, not taken for “all”.
        scope = what[0].lower()
        rule = typed_rule(scope, original_target(scope, what[1]), effect, **terms)
        return RuleOutcome.of(put_in_force(rule, keep=None if keep_exceptions else ()))

    def _lift(self, numbers: list[str]) -> list[dict[str, object]]:
        known = {str(rule.id): rule for rule in Rule.objects.all()}
        if not numbers or not known.keys() >= set(numbers):
            raise Refusal("Name the rules to lift by the numbers that “hramba rule list” shows.")
        lifted = []
        for number in dict.fromkeys(numbers):
            lifted.append(rule_as_json(known[number]))
            remove_rule(known[number])
        return lifted
