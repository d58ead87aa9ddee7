from ingest.jobs.registry import HrambaAppConfig


class AccountsApp(HrambaAppConfig):
    name = "portal.accounts"
    label = "portal_accounts"
