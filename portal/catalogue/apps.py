from ingest.jobs.registry import HrambaAppConfig


class CatalogueApp(HrambaAppConfig):
    name = "portal.catalogue"
    label = "portal_catalogue"
