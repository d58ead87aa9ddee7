"""Display titles of job kinds and outbox consumers."""

from django.utils.translation import gettext_lazy as _

JOB_TITLES = {
    "ingest": _("Taking in archive files"),
    "recover": _("Finishing interrupted ingests"),
    "reanalyse": _("Analysing texts again"),
    "watch": _("Looking into watched folders"),
    "reindex": _("Rebuilding the search index"),
    "reindex-slice": _("Rebuilding the search index"),
    "index-format": _("Rebuilding the search index"),
    "enrichment-steps": _("Checking the enrichment steps"),
    "embedding-model": _("Preparing the embedding model"),
    "recount": _("Counting pages"),
    "survey": _("Surveying a collection"),
    "forget-surveys": _("Clearing old surveys"),
    "verify": _("Checking archive files"),
    "reverify": _("Checking mended files"),
    "purge": _("Destroying captures"),
    "convert": _("Making a PDF copy"),
    "harvest": _("Harvesting domains"),
    "snapshot": _("Taking a snapshot"),
    "batch-snapshot": _("Taking a snapshot"),
    "scheduled-captures": _("Capturing on a schedule"),
    "reconcile": _("Checking permanent links"),
    "redraft": _("Applying templates"),
    "frequencies": _("Counting words"),
    "listings": _("Updating records for OAI-PMH"),
    "outside-harvest": _("Updating outside collections"),
    "outside-daily": _("Updating outside collections"),
    "udc-train": _("Training the UDC model"),
    "udc-redraft": _("Suggesting UDC classes"),
    "udc-examples": _("Renewing UDC examples"),
    "udc-propose": _("Suggesting UDC classes"),
    "study": _("Working out a study"),
    "forget-studies": _("Clearing old studies"),
}
CONSUMER_TITLES = {
    "index": _("Updating the search index"),
    "enrichment": _("Deriving subjects, classes and graphs"),
    "listings": _("Updating records for OAI-PMH"),
    "rdf": _("Updating the RDF store"),
}
