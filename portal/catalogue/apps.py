from ingest.jobs.registry import HrambaAppConfig


class CatalogueApp(HrambaAppConfig):
    default = True
    name = "portal.catalogue"
    label = "portal_catalogue"
