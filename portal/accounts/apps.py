from django.conf import settings
from django.db.models.signals import post_save

from ingest.jobs.registry import HrambaAppConfig


class AccountsApp(HrambaAppConfig):
    name = "portal.accounts"
    label = "portal_accounts"
    ledger_handlers = {
        "account": "portal.accounts.account_entries.apply_account",
        "api_key": "portal.accounts.account_entries.apply_key",
    }

    def ready(self) -> None:
        from portal.accounts.account_entries import record_saved_account

        post_save.connect(record_saved_account, settings.AUTH_USER_MODEL)
