"""Translated labels for the audit log's actions."""

from django.utils.translation import gettext_lazy as _

ACTIONS = {
    "account added": _("account added"),
    "account changed": _("account changed"),
    "account closed": _("account closed"),
    "capture made public": _("capture made public"),
    "captures purged": _("captures purged"),
    "collection described": _("collection described"),
    "collection published": _("collection published"),
    "collection removed": _("collection removed"),
    "collection unpublished": _("collection unpublished"),
    "domains harvested": _("domains harvested"),
    "file purged": _("file purged"),
    "file removed": _("file removed"),
    "file uploaded": _("file uploaded"),
    "folder no longer watched": _("folder no longer watched"),
    "folder watched": _("folder watched"),
    "link deleted": _("link deleted"),
    "link made private": _("link made private"),
    "link reinstated": _("link reinstated"),
    "link withdrawn": _("link withdrawn"),
    "mappings saved": _("mappings saved"),
    "outside items deleted": _("outside items deleted"),
    "password link made": _("password link made"),
    "report closed": _("report closed"),
    "rule added": _("rule added"),
    "rule removed": _("rule removed"),
    "schedule ended": _("schedule ended"),
    "schedule set": _("schedule set"),
    "template removed": _("template removed"),
    "template saved": _("template saved"),
}


def action_name(action: str) -> str:
    return str(ACTIONS.get(action, action))
