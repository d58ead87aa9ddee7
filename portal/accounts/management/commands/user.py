"""Make or change an account, and print a link that sets its password."""

from typing import Any

from django.core.management.base import CommandParser

from ingest.access import Role
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from perma.links.usernames import user_named
from portal.accounts.password_links import password_link
from portal.accounts.users import ROLE_NAMES, add_user, change_user, granted_role


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")
        roles = [role.name.lower() for role in ROLE_NAMES]
        parser.add_argument("--role", type=str.lower, choices=roles, help="a new account is a reader's unless told")
        state = parser.add_mutually_exclusive_group()
        state.add_argument("--close", dest="active", action="store_false", default=None, help="close the account")
        state.add_argument("--open", dest="active", action="store_true", default=None, help="open it again")

    def handle(self, *args: Any, **options: Any) -> None:
        role = Role[options["role"].upper()] if options["role"] else None
        user, active = user_named(options["name"]), options["active"]
        if user:
            change_user(user, role or granted_role(user), active=user.is_active if active is None else active)
        elif active is None:
            user = add_user(options["name"], role or Role.READER)
        else:
            raise Refusal(f"There is no account {options['name']!r}.")
        role_name, link = granted_role(user).name.lower(), password_link(user) if user.is_active else None
        if options["json"]:
            self.write_json({"user": user.username, "role": role_name, "open": user.is_active, "link": link})
        elif link:
            self.stdout.write(f"{user.username}, {role_name}. This link sets the password once, within three days:")
            self.stdout.write(link)
        else:
            self.stdout.write(f"The account {user.username} is closed.")
