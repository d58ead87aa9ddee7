"""Parsers for the `HRAMBA_…` environment variables. Each error names the variable."""

import os
import re
import secrets
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path

import idna
import platformdirs
from django.core.exceptions import ImproperlyConfigured

DEFAULT_PORT = 8000
LAST_PORT = Path("cache", "port")
ORIGIN = re.compile(r"(https?://)([^\s/:?#@\[\]]+|\[[0-9a-f:.]+\])(:[0-9]+)?")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not (value.isascii() and value.isdigit()):
        raise ImproperlyConfigured(f"{name} must be a whole number, not “{value}”.")
    return int(value)


def choice(name: str, *options: str) -> str:
    """Read a variable that must be one of `options`. The first is the default."""
    value = text(name, options[0]).lower()
    if value not in options:
        raise ImproperlyConfigured(f"{name} must be {' or '.join(options)}, not “{value}”.")
    return value


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(part, strict=False) for part in text(name).replace(",", " ").split()]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must list networks such as 192.0.2.0/24: {error}.") from None


def origin(name: str, default: str) -> str:
    """Read an origin, normalised to lower-case ASCII as browsers send it."""
    if found := ORIGIN.fullmatch(text(name, default).rstrip("/").lower()):
        scheme, host, port = found.groups("")
        with suppress(idna.IDNAError):
            return f"{scheme}{host if host.isascii() else idna.encode(host, uts46=True).decode()}{port}"
    raise ImproperlyConfigured(f"{name} must be an address without a path, such as https://archive.example.")


def home_folder() -> Path:
    return Path(text("HRAMBA_HOME", platformdirs.user_data_dir("hramba"))).expanduser().resolve()


def last_port(home: Path) -> int:
    """Return the port that the home was last served on, for the links that commands print."""
    try:
        return int((home / LAST_PORT).read_text())
    except (OSError, ValueError):
        return DEFAULT_PORT


def secret_key(home: Path) -> str:
    """Return the installation's secret key, creating it on first use."""
    path = home / "secret-key"
    try:
        if not path.exists():
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = home / f"secret-key.{os.getpid()}"
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_urlsafe(50))
            try:
                os.link(draft, path)  # Unlike a rename, this never replaces a key that another process has just made.
            except FileExistsError:
                pass
            finally:
                draft.unlink()
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The home {home} cannot be used: {error.strerror}. Set HRAMBA_HOME to a folder that you can write to."
        ) from None
