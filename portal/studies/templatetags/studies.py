"""`{% load studies %}`: the parts that other pages include."""

from datetime import datetime
from typing import Any

from django import template

from ingest.warc.timestamps import parse_timestamp
from portal.common.cache import cached
from portal.studies.charts import study_path
from search.studies import sites
from search.studies.corpus import Corpus

register = template.Library()
register.simple_tag(study_path)


@register.inclusion_tag("studies/related_list.html", takes_context=True)
def related_sites(context: template.Context, site: str) -> dict[str, Any]:
    policy = context["request"].policy
    return {"result": cached(policy, f"related {site}", lambda: sites.related_sites(Corpus(policy), site))}


@register.filter
def time_of(timestamp: str | None) -> datetime | None:
    return parse_timestamp(timestamp) if timestamp else None
