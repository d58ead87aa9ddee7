"""The `hramba` command."""

import ast
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from ingest.start_up import importing, set_up_django

WRONG_CALL = 2
SKIP_HOME_SETUP = (
    "check",
    "doctor",
    "help",
    "makemessages",
    "makemigrations",
    "migrate",
    "restore",
    "topostgres",
    "wabac",
)
NEED_A_HOME = ("backup", "verify")
"""On a new, empty home these would report success."""
SIGNS_OF_A_HOME = ("format-version", "hramba.sqlite3", "archive")
PACKAGES = ("ingest", "search", "classify", "perma", "portal")


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(overview())
    elif arguments == ["--version"]:
        from portal import __version__

        print(__version__)
    else:
        _run(arguments)


def commands() -> dict[str, str]:
    """Return each command's summary line. The modules are parsed, because importing them takes seconds."""
    root = Path(__file__).resolve().parents[1]
    found = (path for package in PACKAGES for path in root.glob(f"{package}/**/management/commands/[!_]*.py"))
    paths = sorted(found, key=lambda path: path.stem)
    return {path.stem: (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0] for path in paths}


def overview() -> str:
    lines = "\n".join(f"  {name:<12}{summary}" for name, summary in commands().items())
    return (
        f"usage: hramba COMMAND [options]\n\nHramba, a web archive for libraries.\n\n{lines}\n\n"
        "“hramba COMMAND --help” explains a command. Django's own, such as createsuperuser, work too."
    )


def _run(arguments: list[str]) -> None:
    with importing():
        from django.conf import settings
        from django.core.exceptions import ImproperlyConfigured
        from django.core.management import execute_from_command_line, get_commands

        from ingest.exceptions import Refusal, Unavailable
        from ingest.jobs.supervisor import end_with_supervisor
        from portal.environment import home_folder

    end_with_supervisor()
    wants_help = bool({"-h", "--help"} & set(arguments))
    # Loading the settings makes the home, so this comes first.
    is_there = any(os.path.exists(home_folder() / name) for name in SIGNS_OF_A_HOME)  # noqa: PTH110 (it never raises)
    if arguments[0] in NEED_A_HOME and not (is_there or wants_help):
        _exit(f"There is no archive in {home_folder()}. Set HRAMBA_HOME to the archive's home.", WRONG_CALL)

    try:
        set_up_django()
        if arguments[0] != "help" and arguments[0] not in get_commands():
            _exit(f"There is no command “{arguments[0]}”. “hramba --help” lists them.", WRONG_CALL)
        from ingest.system_errors import explain_errors
        from portal.database_identity import check_database
        from portal.home import check_format, close_home, prepare_home

        check_format(settings.HRAMBA_HOME)
        if arguments[0] not in SKIP_HOME_SETUP and not wants_help:
            prepare_home()
        elif arguments[0] in ("doctor", "migrate") and not wants_help:
            close_home()
            with suppress(Unavailable), explain_errors():  # The command itself reports a database that is away.
                check_database()
        if arguments[0] == "migrate":
            arguments.insert(1, "--skip-checks")  # They check the code, and import every view to do so.
        execute_from_command_line(["hramba", *arguments])
        sys.stdout.flush()
    except ImproperlyConfigured as error:
        _exit(str(error), WRONG_CALL)
    except Refusal as refusal:
        _exit(str(refusal), 1)
    except KeyboardInterrupt:
        _exit("Interrupted. Nothing is lost: run the command again to go on.", 130)
    except BrokenPipeError:
        # The pipe's reader, such as `head`, has exited. Python would complain when it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception:
        # Python would exit with 1, which in Hramba means that some input failed and the rest was processed.
        _exit(traceback.format_exc(), os.EX_SOFTWARE)


def _exit(message: str, status: int) -> None:
    print(message, file=sys.stderr)
    raise SystemExit(status)
