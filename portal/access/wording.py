"""The log's stored actions, in the reader's language."""

from django.utils.translation import gettext_lazy as _

ACTIONS = {
    "account added": _("account added"),
    "account changed": _("account changed"),
    "account closed": _("account closed"),
    "collection described": _("collection described"),
    "collection published": _("collection published"),
    "collection unpublished": _("collection unpublished"),
    "password link made": _("password link made"),
    "report closed": _("report closed"),
    "rule added": _("rule added"),
    "rule removed": _("rule removed"),
}


def action_name(action: str) -> str:
    return str(ACTIONS.get(action, action))
