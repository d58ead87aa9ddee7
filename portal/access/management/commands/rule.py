"""List, add or lift access rules.

For example: hramba rule block domain example.si --reason 'Court order'.
"""

from typing import Any

from django.core.management.base import CommandParser

from ingest.access.rule_entries import rule_as_json
from ingest.access.rules import READING_ROOM_ROLES, add_rule, remove_rule
from ingest.archive.models import Rule
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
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
        parser.add_argument("--reason", default="", help="shown to readers; a block needs one")
        parser.add_argument("--until", metavar="DAY", help="the day on which an embargo ends")
        parser.add_argument("--age-days", type=int, metavar="N", help="embargo captures younger than this")
        parser.add_argument("--networks", default="", help="the reading room's networks, separated by commas")
        parser.add_argument("--role", default="", type=_word, choices=READING_ROOM_ROLES, help="opens it anywhere")

    def handle(self, *args: Any, action: str, what: list[str], **options: Any) -> None:
        if action == "list":
            rules = [rule_as_json(rule) for rule in Rule.objects.order_by("id")]
        elif action == "lift":
            rules = self._lift(what)
        elif len(what) == 2:
            terms = {name: options[name] for name in TERMS}
            terms["until"] = typed_day(terms["until"]) if terms["until"] else None
            rules = [rule_as_json(add_rule(what[0].lower(), what[1], action, **terms))]
        else:
            raise Refusal(f"Name a scope and its target, such as: hramba rule {action} domain example.si")
        if options["json"]:
            self.write_json({"rules": rules})
            return
        for rule in rules:
            shown = ", ".join(f"{name} {rule[name]}" for name in TERMS if rule[name])
            self.stdout.write(f"{rule['id']}\t{rule['effect']}\t{rule['scope']}\t{rule['target']}\t{shown}".strip())
        if not rules:
            self.warn("There are no rules: everything published is open.")

    def _lift(self, numbers: list[str]) -> list[dict[str, object]]:
        known = {str(rule.id): rule for rule in Rule.objects.all()}
        if not numbers or not known.keys() >= set(numbers):
            raise Refusal("Name the rules to lift by the numbers that “hramba rule list” shows.")
        lifted = []
        for number in dict.fromkeys(numbers):
            lifted.append(rule_as_json(known[number]))
            remove_rule(known[number])
        return lifted
