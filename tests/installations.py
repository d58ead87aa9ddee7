"""A real installation, driven from outside as its operator would: a home, the command and its processes."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg

MANAGE = Path(__file__).resolve().parents[1] / "manage.py"
PASSWORD = "dolgo geslo za preizkus"


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_for(condition, seconds=120, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.1)
    return result


class Installation:
    """`env` holds its settings. `url` is its base address for a browser, and `local` the same for Python's clients."""

    def __init__(self, folder):
        self.folder, self.home, self.port = folder, folder / "home", free_port()
        self.home.mkdir(parents=True, exist_ok=True)
        self.url, self.local = f"http://hramba.localhost:{self.port}", f"http://127.0.0.1:{self.port}"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("HRAMBA_", "DJANGO_"))}
        self.env |= {
            "HRAMBA_HOME": str(self.home),
            "HRAMBA_PORT": str(self.port),
            "HRAMBA_FETCH_ALLOW": "127.0.0.0/8",
            "OMP_NUM_THREADS": "1",
        }
        self.processes, self._cleanups = [], []

    @property
    def is_cluster(self):
        return "HRAMBA_BROKER_URL" in self.env

    def use_postgres(self, server, template="template1"):
        name = f"hramba_{uuid.uuid4().hex[:12]}"
        _execute(server, f"CREATE DATABASE {name} TEMPLATE {template}")
        self._cleanups.append(lambda: _execute(server, f"DROP DATABASE {name} WITH (FORCE)"))
        self.env["HRAMBA_DATABASE_URL"] = urlsplit(server)._replace(path=f"/{name}").geturl()

    def use_search_server(self, server):
        name, plain = f"test-{uuid.uuid4().hex[:12]}", server.removeprefix("opensearch+").rstrip("/")

        def drop_indexes():
            for index in httpx.get(f"{plain}/{name}*/_alias", timeout=60).json():
                httpx.delete(f"{plain}/{index}", timeout=60)

        self._cleanups.append(drop_indexes)
        self.env["HRAMBA_SEARCH_URL"] = f"{server.rstrip('/')}/{name}"

    def use_redis(self, server):
        self.env["HRAMBA_BROKER_URL"] = f"{server.rstrip('/')}/{self.port % 1000}"

    def ask(self, query):
        """Give the rows of a query to its PostgreSQL database."""
        with psycopg.connect(self.env["HRAMBA_DATABASE_URL"], autocommit=True) as database:
            cursor = database.execute(query)
            return cursor.fetchall() if cursor.description else []

    def run(self, *arguments, input=None, status=0):
        """Run a command to its end. `status` is the exit status that it must have; None for any."""
        command = [sys.executable, MANAGE, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, input=input, capture_output=True, text=True, timeout=900)
        assert status in (None, done.returncode), f"hramba {arguments[0]} ended with {done.returncode}:\n{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def python(self, code):
        """Run Python inside the installation, and give what it prints."""
        return self.run("shell", "--no-imports", "-c", code).stdout.strip()

    def add_user(self, name, role="reader"):
        """Gives the password."""
        flags = f"is_staff={role != 'reader'}, is_superuser={role == 'administrator'}"
        self.python(
            "from django.contrib.auth.models import User\n"
            f"User.objects.create_user({name!r}, password={PASSWORD!r}, {flags})"
        )
        return PASSWORD

    def start(self, *arguments):
        return self.launch(arguments[0], [sys.executable, MANAGE, *map(str, arguments)])

    def launch(self, name, command):
        """Start a program in a process group of its own. What it prints goes to the file `process.log`."""
        log = self.folder / f"{name}-{len(self.processes)}.log"
        with log.open("w") as stream:
            process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=stream, stderr=stream, start_new_session=True
            )
        process.log = log
        self.processes.append(process)
        return process

    def serve(self):
        """Start the server, with a worker and a scheduler beside it on a cluster, and give its base address."""
        self.server = self.start("serve")
        if self.is_cluster:
            self.start("worker")
            self.start("scheduler")

        def answers():
            assert self.server.poll() is None, self.server.log.read_text()
            with suppress(httpx.TransportError):
                return httpx.get(f"{self.local}/healthz", timeout=60).status_code == 200
            return False

        wait_for(answers, what="the server")
        return self.url

    def sign_in(self, page, name):
        page.goto(f"{self.url}/sign-in")
        page.fill("input[name=username]", name)
        page.fill("input[name=password]", PASSWORD)
        with page.expect_navigation():
            page.press("input[name=password]", "Enter")

    def kill(self, process):
        """End a process that `start` gave, and its children, with no time to clean up."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def stop(self):
        for process in self.processes:
            if process.returncode is None:
                self.kill(process)

    def close(self):
        self.stop()
        for process in self.processes:
            print(f"--- {process.log.name}\n{process.log.read_text()[-6000:]}")
        self.discard()

    def discard(self):
        """Stop it, and delete its home, its database and its indexes."""
        self.stop()
        while self._cleanups:
            self._cleanups.pop()()
        shutil.rmtree(self.home, ignore_errors=True)


def _execute(server, statement):
    with psycopg.connect(server, autocommit=True) as database:
        database.execute(statement)
