from ingest.jobs.kinds import WorkingApp


class AccountsApp(WorkingApp):
    default = True
    name = "portal.accounts"
    label = "portal_accounts"
