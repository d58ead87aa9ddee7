"""Declarations of enrichment steps. An app lists its own as `enrichment_steps` in its `apps.py`."""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING

from ingest.jobs.registry import hramba_apps

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

CONSUMER = "enrichment"


@dataclass(frozen=True, slots=True)
class EnrichmentStep:
    name: str
    title: "StrOrPromise"
    path: str
    """The path of a subclass of `steps.Step`."""
    version: int
    """Raise it when the step's results change. That step alone is then redone, in the background."""
    after: tuple[str, ...] = ()
    """The steps that must see a document first."""


def enrichment_steps() -> dict[str, EnrichmentStep]:
    """Return all steps by name, in the order in which they run."""
    declared = {step.name: step for app in hramba_apps() for step in getattr(app, "enrichment_steps", ())}
    order = TopologicalSorter({name: declared[name].after for name in sorted(declared)}).static_order()
    return {name: declared[name] for name in order}
