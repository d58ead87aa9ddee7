from ingest.jobs.kinds import WorkingApp


class CatalogueApp(WorkingApp):
    default = True
    name = "portal.catalogue"
    label = "portal_catalogue"
