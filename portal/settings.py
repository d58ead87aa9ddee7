"""Django's settings, from the `HRAMBA_…` variables that `docs/settings.md` lists."""

import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from portal import environment as env

MIB = 1024 * 1024

HRAMBA_HOME = env.home_folder()
HRAMBA_NAME = env.text("HRAMBA_NAME", "Hramba")
HRAMBA_CONTACT = env.text("HRAMBA_CONTACT")
HRAMBA_PORT = env.number("HRAMBA_PORT", env.last_port(HRAMBA_HOME))
HRAMBA_BASE_URL = env.origin("HRAMBA_BASE_URL", f"http://hramba.localhost:{HRAMBA_PORT}")
HRAMBA_REPLAY_URL = env.origin("HRAMBA_REPLAY_URL", f"http://replay.hramba.localhost:{HRAMBA_PORT}")
HRAMBA_TRUSTED_PROXIES = env.networks("HRAMBA_TRUSTED_PROXIES")
HRAMBA_DATABASE_URL = env.text("HRAMBA_DATABASE_URL")
HRAMBA_BROKER_URL = env.text("HRAMBA_BROKER_URL")
HRAMBA_LEASE_SECONDS = env.number("HRAMBA_LEASE_SECONDS", 60)
HRAMBA_LOG_FORMAT = env.choice("HRAMBA_LOG_FORMAT", "text", "json")
HRAMBA_UPLOAD_MIB = env.number("HRAMBA_UPLOAD_MIB", 10_240)
HRAMBA_REQUESTS_PER_MINUTE = env.number("HRAMBA_REQUESTS_PER_MINUTE", 6_000)

HRAMBA_SEARCH_URL = env.text("HRAMBA_SEARCH_URL")
HRAMBA_SEARCH_API_KEY = env.text("HRAMBA_SEARCH_API_KEY")
HRAMBA_SEARCH_CA = env.text("HRAMBA_SEARCH_CA")
HRAMBA_SEARCH_SHARDS = env.number("HRAMBA_SEARCH_SHARDS", 1)
HRAMBA_SEARCH_REPLICAS = env.number("HRAMBA_SEARCH_REPLICAS", 0)

HRAMBA_ANALYSER = env.choice("HRAMBA_ANALYSER", "lemmagen", "classla")
HRAMBA_CLASSLA_MODELS = Path(env.text("HRAMBA_CLASSLA_MODELS", str(HRAMBA_HOME / "classla")))
HRAMBA_EMBEDDING_MODEL = env.text("HRAMBA_EMBEDDING_MODEL")

HRAMBA_FETCH = env.choice("HRAMBA_FETCH", "on", "off")
HRAMBA_FETCH_ALLOW = env.networks("HRAMBA_FETCH_ALLOW")
HRAMBA_FETCH_PROXY = env.text("HRAMBA_FETCH_PROXY")
HRAMBA_TIMESTAMP_URL = env.text("HRAMBA_TIMESTAMP_URL")
HRAMBA_CHROMIUM = env.text("HRAMBA_CHROMIUM")
HRAMBA_CHROMIUM_SANDBOX = env.choice("HRAMBA_CHROMIUM_SANDBOX", "on", "off")
HRAMBA_SNAPSHOT_SECONDS = env.number("HRAMBA_SNAPSHOT_SECONDS", 60)
HRAMBA_SNAPSHOT_MIB = env.number("HRAMBA_SNAPSHOT_MIB", 200)
HRAMBA_SNAPSHOT_QUOTA = env.number("HRAMBA_SNAPSHOT_QUOTA", 500)
HRAMBA_WABAC_FOLDER = Path(env.text("HRAMBA_WABAC_FOLDER", f"{sys.prefix}/share/hramba")).expanduser()
HRAMBA_VERIFY_DAYS = env.number("HRAMBA_VERIFY_DAYS", 90)

HRAMBA_MARC_AGENCY = env.text("HRAMBA_MARC_AGENCY")
HRAMBA_RDF_URL = env.text("HRAMBA_RDF_URL")
HRAMBA_SPARQL_SECONDS = env.number("HRAMBA_SPARQL_SECONDS", 10)
HRAMBA_MITMDUMP = env.text("HRAMBA_MITMDUMP")

SECRET_KEY = env.secret_key(HRAMBA_HOME)
DEBUG = False

INSTALLED_APPS = [
    "portal",
    "portal.accounts",
    "portal.reading",
    "portal.access",
    "portal.replay",
    "portal.preservation",
    "portal.citing",
    "portal.catalogue",
    "portal.extraction",
    "portal.udc",
    "portal.studies",
    "portal.survey",
    "portal.operations",
    "portal.demo",
    "ingest.archive",
    "ingest.preservation",
    "perma",
    "perma.timestamps",
    "ingest.pipeline",
    "ingest.summaries",
    "classify",
    "search",
    "search.meaning",
    "ingest.describe.extraction",
    "ingest.describe.graph",
    "ingest.describe.records",
    "ingest.describe.external",
    "ingest.jobs",
    "ingest.text",
    "ingest.collect.fetch",
    "ingest.collect.proxy",
    "ingest.collect.survey",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "portal.middleware.trusted_proxy.TrustedProxyMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "portal.replay.middleware.ReplayOriginMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "portal.middleware.request_size.RequestSizeMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "portal.middleware.submit_once.SubmitOnceMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "portal.middleware.access.PortalMiddleware",
]

ROOT_URLCONF = "portal.urls"
WSGI_APPLICATION = "portal.wsgi.application"
APPEND_SLASH = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]


def _database() -> dict[str, Any]:
    if not HRAMBA_DATABASE_URL:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HRAMBA_HOME / "hramba.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                # With the default log of 4 MB, each batch of an ingest would copy the same index pages from it again.
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000; PRAGMA wal_autocheckpoint=25000;"
                    "PRAGMA journal_size_limit=0"
                ),
            },
        }
    if not HRAMBA_DATABASE_URL.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("HRAMBA_DATABASE_URL must begin with postgres://, or be unset for SQLite.")
    try:
        database = dj_database_url.parse(HRAMBA_DATABASE_URL, conn_max_age=300, conn_health_checks=True)
    except ValueError:
        raise ImproperlyConfigured(
            "HRAMBA_DATABASE_URL cannot be read. Percent-encode any of / ? # @ [ ] in its user name or password."
        ) from None
    return {**database, "ENGINE": "portal.postgresql"}


DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_hosts = [urlsplit(address).hostname or "" for address in (HRAMBA_BASE_URL, HRAMBA_REPLAY_URL)]
ALLOWED_HOSTS = [*_hosts, "127.0.0.1", "localhost", "[::1]"]
X_FRAME_OPTIONS = "DENY"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "portal.accounts.views.sign_in.csrf_failure"
if HRAMBA_BASE_URL.startswith("https://"):
    # The replay host is same-site with the portal, and the prefix keeps it from setting the portal's cookies.
    SESSION_COOKIE_NAME = "__Host-session"
    CSRF_COOKIE_NAME = "__Host-csrf"
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "CommonPassword", "NumericPassword")
] + [{"NAME": "portal.accounts.passwords.PasswordLengthValidator"}]

LANGUAGE_CODE = "en"
LANGUAGES = [("sl", "Slovenščina"), ("en", "English")]
LOCALE_PATHS = [Path(__file__).with_name("locale")]  # One catalogue for all packages.
TIME_ZONE = "UTC"
USE_TZ = True

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # The few static files are served from the packages, so nothing has to be collected.

DATA_UPLOAD_MAX_MEMORY_SIZE = 12 * MIB
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2500  # The review of a paper has two fields for each of 500 addresses.
FILE_UPLOAD_TEMP_DIR = HRAMBA_HOME  # The system's own folder for these may be in memory, and an archive can be large.

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "class": "pythonjsonlogger.json.JsonFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s %(message)s",
        },
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": HRAMBA_LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "ingest.jobs": {"level": "INFO"},
        # They log a traceback for each request that fails, and we already say why it did.
        "elastic_transport": {"level": "CRITICAL"},
        "opensearch": {"level": "CRITICAL"},
    },
}
