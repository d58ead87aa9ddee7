"""An archive with a row in every list, awkward text wherever text goes, and one page closed in each way."""

import json
import re
from html import escape

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.utils.http import urlsafe_base64_encode

from classify.udc.decisions import assign, case_of
from ingest.access import Policy, viewer_for
from ingest.access.rules import add_rule
from ingest.archive.collections import ensure_collection, publish
from ingest.archive.models import ArchiveFile, Capture, Collection, Rule
from ingest.describe.external.origins import path_origin, start_harvest
from ingest.describe.extraction.saved_templates import save_templates
from ingest.describe.records.review import Action, RecordEdit, decide
from ingest.describe.records.review_queue import add_to_queue, resource_at
from ingest.jobs.runner import enqueue
from ingest.metadata.statements import Element, Source, Statement
from ingest.pipeline.ownership import set_owner
from ingest.preservation.models import Verification
from perma.evidence.keys import published_keys
from perma.links.capture_links import cite_capture
from perma.links.folders import make_folder, top_folder
from perma.links.organisations import add_member, make_organisation
from perma.lists.ordering import append_entries, order_list
from perma.lists.publishing import publish as publish_list
from perma.models import Link, ListEntry
from perma.papers.drafts import new_draft
from perma.papers.paper import CitedAddress, Paper
from perma.snapshots.snapshot_jobs import SnapshotOrder, order_snapshot
from portal.access.reports import report_capture
from portal.accounts.api_keys import make_key
from portal.extraction.schedules import schedule_captures
from portal.operations.models import WatchedFolder
from search.models import SynonymGroup
from tests import warcs
from tests.ingest.describe.extraction.sample_templates import prices
from tests.subjects import BEES, INVENTED, THEATRE

AWKWARD = """=1+1 "'><vrinjeno vrinjeno="1"> & ]]> }{ \\ %s\r\nVrinjeno: 1"""
CLOSED = ("blocked", "hidden", "embargoed", "unpublished", "private")
LISTED = ("recordonly", "onsite")
MARKER = re.compile(rf"(?:zaupno|naslov)(?:{'|'.join(CLOSED)})|zaupno(?:{'|'.join(LISTED)})|4711[.,]17")
"""A closed page has "zaupno…" in its title and text, and "naslov…" in its address. One whose record is listed has it
only where a record does not reach: once, at the end of its text, and in a value that a template extracts."""
READING_ROOM = "198.51.100.7"


def html(title, text, link="https://med.example/0"):
    title = escape(title)
    return (
        f'<html lang="sl"><title>{title}</title><meta name="author" content="{title}">'
        f'<meta name="keywords" content="{title}"><main><h1>{title}</h1><p>{escape(text)} <b>9,90 €</b>'
        f'<p><a href="{link}">{title}</a><img src="/{len(text)}.png" alt=""></main>'
    )


def listed_page(secret):
    """Other words are so much commoner that the secret one does not become a subject, which is a part of the record."""
    common = "".join(f"{word}, " for words in INVENTED.values() for word in words.split()) * 5
    page = html("Čebele v čitalnici", f"{BEES} {common} {secret} panj.").replace("9,90", "4711,17")
    return page.replace("<main>", '<meta name="description" content="O čebelah."><main>')


class Planted:
    """`open` and each of `closed` give the values that fill the examples' addresses."""

    def __init__(self, archive, site):
        self.archive, self.site, self.rounds, self.listed = archive, site, 0, None
        published_keys()
        self.users = {
            "author": User.objects.create_user("author"),
            "reader": User.objects.create_user("reader"),
            "librarian": User.objects.create_user("librarian", is_staff=True),
            "administrator": User.objects.create_user("administrator", is_staff=True, is_superuser=True),
        }
        self.author, self.librarian = self.users["author"], self.users["librarian"]
        self.keys = {name: make_key(user, AWKWARD) for name, user in self.users.items()}
        save_templates([prices(match="https://*.example/*")])
        self.folder = make_folder(top_folder(self.author), AWKWARD)
        self.organisation = make_organisation(self.author, AWKWARD)
        self.open = self.add_rows(2)
        self.closed = self._close()

    @property
    def policy(self):
        return Policy.load(viewer_for(self.librarian))

    def add_rows(self, count):
        """Lengthen every list, and give the values that name the first new row of each."""
        numbers = range(self.rounds, self.rounds + count)
        self.rounds += count
        records = []
        for n in numbers:
            oder = f"https://oder{n}.example/"
            records += [
                warcs.response(f"https://med.example/{n}", html(AWKWARD, f"{BEES} {AWKWARD}", oder)),
                warcs.response("https://med.example/0", html(AWKWARD, f"{BEES} {n} {AWKWARD}"), time=str(2001 + n)),
                warcs.response(f"https://d{n}.med.example/?a='\"><vrinjeno>", html("Čebelji panj", f"{BEES} {n}")),
                warcs.response(oder, html("Jesen na odru", f"{THEATRE} Čebele {n}")),
            ]
        self.archive.add_records(*records)
        made = [self._add_row(n) for n in numbers]
        addresses = [self.site.add(f"/{n}", html(AWKWARD, f"{BEES} {n}")) for n in numbers]
        cited = [
            CitedAddress(f"{url}#clen-1", context=f"{AWKWARD} {url}") for url in (*addresses, self.site.url("/ni"))
        ]
        batch = order_list(cited, SnapshotOrder("", self.author, self.folder, notes=AWKWARD), AWKWARD)
        verifying = enqueue("verify", owner=self.librarian, everything=True)
        self.archive.catch_up()
        entry = batch.entries.first()
        link = entry.link
        self.listed = self.listed or batch
        return made[0] | {
            "entry": entry.id, "list_code": self._list([row["code"] for row in made]),
            "draft": new_draft(self.author.username, f"{AWKWARD}.pdf", Paper(None, cited), b"").key,
            "sha256": ArchiveFile.objects.earliest("id").sha256,
            "code": link.code, "batch": batch.id, "job": link.job_id, "staff_job": verifying.id,
            "check": Verification.objects.earliest("id").id, "folder": self.folder.id,
            "organisation": self.organisation.id, "key": self.author.api_keys.earliest("id").id, "collection": "main",
        }  # fmt: skip

    def _list(self, codes):
        """Add links to the first list, publish it, and give its code."""
        entries = [ListEntry(url=link.url, link=link, quote=AWKWARD) for link in Link.objects.filter(code__in=codes)]
        with transaction.atomic():
            append_entries(self.listed, entries)
        return publish_list(self.listed, Policy.load(viewer_for(self.author))).code

    def _add_row(self, n):
        capture = Capture.objects.filter(url=f"https://med.example/{n}").latest("time")
        self.archive.add(f"https://zbirka{n}.example/", html("Lipa", f"{BEES} Lipa"), collection=f"Zbirka {n}")
        Collection.objects.filter(name=f"zbirka-{n}").update(title=AWKWARD, description=AWKWARD)
        items = self.archive.folder / f"items-{n}.jsonl"
        items.write_text(json.dumps({"id": f"https://knjige.example/{n}", "title": AWKWARD, "text": BEES}))
        start_harvest(path_origin(items, f"knjige-{n}"), self.librarian)
        user = User.objects.create_user(f"member{n}")
        add_member(self.organisation, user.username)
        make_organisation(self.author, f"Revija {n}")
        make_key(self.author, AWKWARD)
        save_templates([prices(f"cene{n}", f"https://zbirka{n}.example/*")])
        add_to_queue([resource_at(f"https://oder{n}.example/", self.policy, whole_site=False)], self.policy)
        site_record = resource_at(f"https://oder{n}.example/", self.policy, whole_site=True)
        add_to_queue([site_record], self.policy)
        return self._use(capture) | {
            "site_record": site_record,
            "user": user.id,
            "invitation": f"{urlsafe_base64_encode(str(user.id).encode())}/{default_token_generator.make_token(user)}",
            "subfolder": make_folder(self.folder, f"Mapa {n}").id,
            "rule": add_rule("domain", f"prazno{n}.example", "block", reason=AWKWARD).id,
            "synonyms": SynonymGroup.objects.create(names=[f"panj{n}", AWKWARD], changed_by="ana").id,
            "schedule": schedule_captures(self.site.add(f"/urnik{n}"), 24, self.librarian).id,
            "watched": WatchedFolder.objects.create(path=self.archive.folder / f"nova-{n}", collection="main").id,
        }

    def _use(self, capture):
        """Cite, report, approve and class a page, so that every part of the portal knows it."""
        resource, policy = capture.document.resource, self.policy
        add_to_queue([resource.id], policy)
        note = {Element.RIGHTS: [Statement(Element.RIGHTS, AWKWARD, Source.LIBRARIAN)]}
        step = decide(resource.id, Action.APPROVE, RecordEdit(0, note), by="librarian", policy=policy)
        assign(case_of(resource, policy), "638.1", by=self.librarian)
        return {
            "url": capture.url, "host": capture.site, "time": capture.timestamp, "capture": capture.id,
            "document": capture.document_id, "record": resource.id, "step": step, "code": cite_capture(capture).code,
            "report": report_capture(capture, capture.id, kind="other", message=AWKWARD, email="").id,
        }  # fmt: skip

    def _close(self):
        """Each page is in use before it is closed, and so has left its traces."""
        closed = {}
        for kind in (*CLOSED, *LISTED):
            secret = f"Zaupno{kind}"
            page = html(secret, f"{secret}. {BEES}") if kind in CLOSED else listed_page(secret)
            records = [warcs.response(f"https://naslov{kind}.example/{path}", page) for path in ("", "druga")]
            self.archive.add_records(*records, collection="naslovunpublished" if kind == "unpublished" else "main")
            first, second = Capture.objects.filter(site=f"naslov{kind}.example").order_by("url")
            closed[kind] = self._use(first)
            closed[kind]["site_record"] = resource_at(first.url, self.policy, whole_site=True)
            add_to_queue([second.document.resource_id, closed[kind]["site_record"]], self.policy)
        self._list([values["code"] for values in closed.values()])
        owner = User.objects.create_user("owner")
        private = SnapshotOrder(self.site.add("/naslovprivate", html("Zaupnoprivate", BEES)), owner, private=True)
        link = order_snapshot(private)
        closed["private snapshot"] = {"code": link.code, "job": link.job_id, "folder": top_folder(owner).id}
        self.archive.catch_up()
        add_rule("domain", "naslovblocked.example", Rule.Effect.BLOCK, reason=AWKWARD)
        add_rule("prefix", "naslovhidden.example/", Rule.Effect.HIDE)
        add_rule("domain", "naslovembargoed.example", Rule.Effect.EMBARGO, age_days=70_000)
        add_rule("domain", "naslovrecordonly.example", Rule.Effect.RECORD_ONLY)
        add_rule("domain", "naslovonsite.example", Rule.Effect.ON_SITE, networks=READING_ROOM)
        publish(ensure_collection("naslovunpublished"), False)
        closed["unpublished"]["collection"] = "naslovunpublished"
        set_owner(Capture.objects.filter(site="naslovprivate.example").values_list("id", flat=True), owner.id)
        self.archive.catch_up()
        return closed
