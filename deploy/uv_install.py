"""Run `uv pip install` with these arguments, from the package index that pip is set to use.

uv installs many times faster than pip, but reads none of pip's settings.
"""

import ast
import os
import subprocess
import sys
from pathlib import Path

UV_VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}
"""These go by the environment, because an address may hold a password."""
SECTIONS = ("global", "install", ":env:")
"""The parts of pip's configuration that apply to installing. A later one overrides an earlier."""


def pip_settings() -> dict[str, str]:
    listing = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    pairs = [line.split("=", 1) for line in listing.splitlines()]
    return {
        key.removeprefix(f"{section}."): " ".join(ast.literal_eval(value).split())
        for section in SECTIONS
        for key, value in pairs
        if key.startswith(f"{section}.")
    }


def main() -> None:
    settings = pip_settings()
    environment = os.environ | {variable: settings[key] for key, variable in UV_VARIABLES.items() if settings.get(key)}
    options = ["--python", sys.executable, "--index-strategy=unsafe-best-match"]  # Choose among indexes as pip does.
    # pip passes over a folder that does not exist, where uv would stop.
    places = [place for place in settings.get("find-links", "").split() if "://" in place or Path(place).exists()]
    options += [f"--find-links={place}" for place in places]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    os.execve(sys.executable, [sys.executable, "-m", "uv", "pip", "install", *options, *sys.argv[1:]], environment)


if __name__ == "__main__":
    main()
