from ingest.jobs.registry import HrambaAppConfig


class AccountsApp(HrambaAppConfig):
    default = True
    name = "portal.accounts"
    label = "portal_accounts"
