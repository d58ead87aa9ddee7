"""A collection's survey and link graph, cached for each viewer."""

from django.shortcuts import get_object_or_404

from ingest.access import Policy
from ingest.archive.models import Collection
from ingest.collect.survey.link_graph import LinkGraph, graph_of
from ingest.collect.survey.report import Survey, survey_of
from portal.common.cache import cached

PAGES_READ_FOR_LINKS = 5_000


def cached_survey(name: str, policy: Policy) -> tuple[Collection, Survey]:
    collection = _collection(name, policy)
    return collection, cached(policy, f"survey {name}", lambda: survey_of(collection, policy))


def cached_link_graph(name: str, policy: Policy) -> tuple[Collection, LinkGraph]:
    collection = _collection(name, policy)
    return collection, cached(policy, f"links {name}", lambda: graph_of(collection, policy, PAGES_READ_FOR_LINKS))


def _collection(name: str, policy: Policy) -> Collection:
    return get_object_or_404(policy.collections(), name=name, outside=False)
