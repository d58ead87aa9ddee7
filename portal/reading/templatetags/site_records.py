"""`{% load site_records %}`: the approved records of the sites on a host."""

from typing import Any

from django import template

from ingest.describe.records.site_records import approved_sites_at
from ingest.metadata.statements import UDC, by_element

register = template.Library()


@register.simple_tag(takes_context=True)
def site_records(context: template.Context, host: str) -> list[dict[str, Any]]:
    return [
        {
            "described": described,
            "values": by_element(statement for statement in described.statements if statement.scheme != UDC),
            "classes": [statement.value for statement in described.statements if statement.scheme == UDC],
        }
        for described in approved_sites_at(host, context["request"].policy)
    ]
