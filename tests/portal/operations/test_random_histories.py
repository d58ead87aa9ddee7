"""After any history of ordinary actions and accidents, a stranger sees only what was published, and nothing is lost."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pytest
from django.core.cache import caches
from django.db import connection
from django.test import Client
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from ingest.access import Policy
from ingest.access.rules import add_rule, remove_rule
from ingest.access.viewers import recovered_account
from ingest.archive import storage
from ingest.archive.collections import describe, existing_collection, publish
from ingest.archive.memberships import set_collections
from ingest.archive.models import ArchiveFile, Capture, Collection, Rule
from ingest.archive.payloads import open_payload
from ingest.jobs.outbox import drain_index
from ingest.jobs.scheduler import run_startup_jobs
from ingest.preservation.file_removal import Removal, remove
from ingest.preservation.purge import finish_purges
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import captures_named, plan_purge
from portal.operations import backups
from search.indexing.reindex import reindex
from tests import warcs
from tests.archives import Archive

__test__ = connection.vendor == "sqlite"  # The tests' own database is swapped through SQLite's backup interface.

PICK = st.integers(0, 5)
NAMES = st.sampled_from(["main", "prva", "druga"])


@dataclass
class HeldFile:
    """What the model knows of a file. `source` is a sound copy outside the home."""

    source: Path
    urls: set[str]
    collections: set[str]
    private: bool
    sha256: str = field(init=False)

    def __post_init__(self):
        self.sha256 = storage.sha256_of(self.source)

    @property
    def row(self):
        return ArchiveFile.objects.get(sha256=self.sha256)


def load_database(source):
    connection.ensure_connection()
    with closing(sqlite3.connect(source)) as database:
        database.backup(connection.connection)


def quietly(done, total):
    pass


def chosen(items, pick):
    return items[pick % len(items)]


class History(RuleBasedStateMachine):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.archive, self.numbers = folder, Archive(folder), count()
        self.files, self.removed, self.backups = [], [], []
        self.published, self.titles, self.hidden = {}, {}, set()
        self.records, self.purged = {}, set()

    @property
    def held(self):
        return {url for file in self.files for url in file.urls}

    @property
    def public(self):
        shown = set()
        for url in self.held:
            holders = [file for file in self.files if url in file.urls]
            names = {name for file in holders for name in file.collections}
            is_hidden = self.hidden & {("url", url), *(("collection", name) for name in names)}
            if any(self.published[name] for name in names) and not holders[0].private and not is_hidden:
                shown.add(url)
        return shown

    def take_in(self, source, name, closed, **options):
        """Ingest into a collection by its present title, and make it first if it is new."""
        is_closed = name not in self.published and closed and name != "main"
        result = self.archive.ingest(source, collection=self.titles.get(name, name), unpublished=is_closed, **options)
        assert not result.errors
        self.published.setdefault(name, not is_closed)

    @initialize()
    def begin(self):
        self.ingest("main", closed=False, private=False, in_place=False, overlaps=False)
        self.ingest("prva", closed=True, private=False, in_place=False, overlaps=False)
        self.back_up()

    @rule(name=NAMES, closed=st.booleans(), private=st.booleans(), in_place=st.booleans(), overlaps=st.booleans())
    def ingest(self, name, closed, private, in_place, overlaps):
        number = next(self.numbers)
        urls = {f"https://x.si/{number}{page}" for page in "ab"}
        self.records |= {url: warcs.response(url, f"<p>lipa {url} </p>") for url in urls}
        if overlaps and not private:
            urls |= set(sorted(url for file in self.files if not file.private for url in file.urls)[:1])
        source = warcs.write(self.folder / f"{number}.warc", *(self.records[url] for url in sorted(urls)))
        self.take_in(source, name, closed, in_place=in_place, owner=recovered_account("ana") if private else None)
        self.files.append(HeldFile(source, urls, {name}, private))

    @precondition(lambda self: self.files)
    @rule(pick=PICK, name=st.none() | NAMES, in_place=st.booleans())
    def ingest_again(self, pick, name, in_place):
        file = chosen(self.files, pick)
        if name:
            self.take_in(file.source, name, closed=True, in_place=in_place)
            file.collections.add(name)
        else:
            assert not self.archive.ingest(file.source, in_place=in_place).errors

    @precondition(lambda self: self.removed)
    @rule(pick=PICK, name=NAMES)
    def ingest_a_removed_file(self, pick, name):
        if not (file := chosen(self.removed, pick)).urls & self.purged:
            self.removed.remove(file)
            self.take_in(file.source, name, closed=True, owner=recovered_account("ana") if file.private else None)
            self.files.append(HeldFile(file.source, file.urls, {name}, file.private))

    @precondition(lambda self: self.files)
    @rule(pick=PICK)
    def damage_and_mend(self, pick):
        file = chosen(self.files, pick)
        if (stored := storage.path_of(file.row)) != file.source:
            stored.write_bytes(b"damaged")
            assert not self.archive.ingest(file.source).errors

    @precondition(lambda self: self.published)
    @rule(pick=PICK)
    def rename(self, pick):
        name = chosen(sorted(self.published), pick)
        self.titles[name] = f"Naslov {next(self.numbers)}"
        describe(existing_collection(name), title=self.titles[name])

    @precondition(lambda self: self.published)
    @rule(pick=PICK)
    def publish_or_take_back(self, pick):
        name = chosen(sorted(self.published), pick)
        self.published[name] = not self.published[name]
        publish(existing_collection(name), self.published[name])

    @precondition(lambda self: self.files)
    @rule(pick=PICK, to=PICK)
    def move(self, pick, to):
        file, name = chosen(self.files, pick), chosen(sorted(self.published), to)
        set_collections(file.row, [existing_collection(name)])
        file.collections = {name}

    @precondition(lambda self: self.files)
    @rule(pick=PICK, scope=st.sampled_from(["url", "collection"]))
    def hide(self, pick, scope):
        target = chosen(sorted(self.held if scope == "url" else self.published), pick)
        if (scope, target) not in self.hidden:
            add_rule(scope, target, "hide")
            self.hidden.add((scope, target))

    @precondition(lambda self: self.hidden)
    @rule(pick=PICK)
    def lift(self, pick):
        scope, target = chosen(sorted(self.hidden), pick)
        remove_rule(Rule.objects.get(scope=scope, target=target))
        self.hidden.remove((scope, target))

    @precondition(lambda self: self.files)
    @rule(pick=PICK)
    def remove_file(self, pick):
        file = chosen(self.files, pick)
        remove(Removal([file.row]))
        self.files.remove(file)
        self.removed.append(file)

    @precondition(lambda self: self.published)
    @rule(pick=PICK)
    def remove_collection(self, pick):
        name = chosen(sorted(self.published), pick)
        remove(Removal.of_collection(existing_collection(name)))
        del self.published[name]
        self.titles.pop(name, None)
        for file in self.files:
            file.collections.discard(name)
        self.removed += [file for file in self.files if not file.collections]
        self.files = [file for file in self.files if file.collections]

    @precondition(lambda self: self.files)
    @rule(pick=PICK)
    def purge(self, pick):
        url = chosen(sorted(self.held), pick)
        order_purge(plan_purge(captures_named([url])), "Odredba")
        finish_purges()
        self.purged.add(url)
        for file in [file for file in self.files if url in file.urls]:
            self.files.remove(file)
            if urls := file.urls - {url}:
                source = warcs.write(self.folder / f"{next(self.numbers)}.warc", *map(self.records.get, sorted(urls)))
                replacement = HeldFile(source, urls, file.collections, file.private)
                if twin := next((other for other in self.files if other.sha256 == replacement.sha256), None):
                    twin.collections |= file.collections
                else:
                    self.files.append(replacement)

    @rule()
    def back_up(self):
        """Bring the newest backup up to date, and keep the one before as an operator who rotates them would."""
        folder = self.folder / f"backup-{next(self.numbers)}"
        if self.backups and not backups.holds_another_database(self.backups[-1] / backups.SQLITE_NAME):
            shutil.copytree(self.backups[-1], folder)
        assert not backups.back_up(folder, quietly).errors
        self.backups.append(folder)
        self.assert_nothing_purged_in(folder)

    @rule(pick=PICK)
    def restore(self, pick):
        assert not backups.restore(chosen(self.backups, pick), quietly, replace=True).errors

    @rule()
    def lose_the_database(self):
        load_database(self.folder.parent / "empty.sqlite3")
        reindex(quietly)
        run_startup_jobs()

    def assert_nothing_purged_in(self, folder):
        stored = b"".join(path.read_bytes() for path in folder.rglob("*.warc"))
        assert [url for url in self.purged if f"lipa {url} ".encode() in stored] == []

    @invariant()
    def a_stranger_sees_just_what_is_published(self):
        drain_index(interactive=True)
        public = self.public
        assert set(Policy.load().captures(readable=True).values_list("url", flat=True)) == public
        assert set(self.archive.search("lipa", limit=50).urls) == public
        replayed = {url for url in self.records if Client().get(f"/web/2020id_/{url}", follow=True).status_code == 200}
        assert replayed == public

    @invariant()
    def just_what_was_removed_is_gone(self):
        payloads = {capture.url: open_payload(capture).read(100) for capture in Capture.objects.all()}
        assert payloads == {url: f"<p>lipa {url} </p>".encode() for url in self.held}
        files = {file.sha256: {row.name for row in file.collections.all()} for file in ArchiveFile.objects.all()}
        assert files == {file.sha256: file.collections for file in self.files}
        assert dict(Collection.objects.values_list("name", "published")) == self.published
        assert self.titles.items() <= dict(Collection.objects.values_list("name", "title")).items()
        stored = {storage.stored_path(path) for path in storage.home().glob("archive/files/*/*")}
        assert stored == {file.path for file in ArchiveFile.objects.exclude(path__startswith="/")}
        self.assert_nothing_purged_in(storage.home())


SETTINGS = settings(max_examples=8, stateful_step_count=20, phases=[Phase.generate])


@pytest.mark.django_db(transaction=True)
def test_no_history_shows_what_no_one_published_or_loses_what_no_one_removed(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "import_database", load_database)
    connection.cursor().execute("VACUUM INTO %s", [str(tmp_path / "empty.sqlite3")])
    numbers = count()

    def new_history():
        settings.HRAMBA_HOME = (folder := tmp_path / str(next(numbers))) / "home"
        settings.HRAMBA_HOME.mkdir(parents=True)
        (settings.HRAMBA_HOME / "secret-key").write_text(settings.SECRET_KEY)
        load_database(tmp_path / "empty.sqlite3")
        for cache in caches.all():
            cache.clear()
        return History(folder)

    run_state_machine_as_test(new_history, settings=SETTINGS)
