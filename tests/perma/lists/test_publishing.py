import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from ingest.access import Policy, viewer_for
from ingest.archive.models import LedgerPosition, LedgerState
from ingest.preservation.recovery import recover
from perma.links.own_citations import correct_citation, my_links
from perma.links.reconcile import reconcile
from perma.lists import editing, publishing
from perma.lists.listings import own_listing, published_listing
from perma.models import ListEntry, Publication, SourceList
from tests.source_lists import law, rows


@pytest.mark.django_db(transaction=True)
def test_a_published_list_comes_back_with_its_entries_after_the_database_is_lost(listed, site, archive, reader):
    capture, url = archive.add("https://example.si/", law(title="Staro")), site.add("/zakon", law())
    source_list, policy = listed(f"{url}#clen-20:~:text=odlo%C4%8Di", f"{url}#clen-5"), Policy.load(viewer_for(reader))
    replayed = f"{rows(source_list)[0].link.address.partition('/p/')[0]}/web/2020/{capture.url}"
    editing.add_entries(source_list, editing.entries_in(replayed), policy)
    editing.move_entry(rows(source_list)[2].entry, 1)
    correct_citation(reader, rows(source_list)[0].link, title="Moj naslov", authors="{Državni zbor}", issued="2003")
    publication = publishing.publish(source_list, policy)
    before = published_listing(publication)
    taken_back = listed(url)
    closed = publishing.publish(taken_back, policy).code
    publishing.delete_list(taken_back)

    call_command("flush", interactive=False)
    reconcile()
    recover()

    assert published_listing(publishing.find_publication(publication.code.lower())) == before
    assert [(work.title, work.pinpoint, work.quote) for work in before.works] == [
        ("Moj naslov", "", ""), ("Zakon o dostopu", "clen-20", "odloči"), ("Zakon o dostopu", "clen-5", ""),
    ]  # fmt: skip
    assert not publishing.find_publication(closed).is_open
    author, restored = User.objects.get(username="reader"), SourceList.objects.get()
    author.is_active = True
    author.save()
    policy = Policy.load(viewer_for(author))
    assert own_listing(restored, rows(restored), policy) == before and my_links(author, policy).count() == 3


def test_an_older_database_learns_the_code_and_the_newer_entries(listed, site, reader):
    url, policy = site.add("/zakon", law()), Policy.load(viewer_for(reader))
    source_list = listed(f"{url}#clen-5", f"{url}#clen-20")
    position = LedgerPosition.objects.get()
    code = publishing.publish(source_list, policy).code
    for lost in (Publication.objects, LedgerState.objects.filter(kind="list"), source_list.entries.filter(position=1)):
        lost.all().delete()
    position.save()
    assert publishing.find_publication(code).source_list == SourceList.objects.get()
    assert [row.pinpoint for row in rows(source_list)] == ["clen-5", "clen-20"]


def test_a_withdrawal_undoes_none_of_the_authors_later_edits(listed, site, reader):
    source_list = listed(site.add("/zakon", law()))
    publication = publishing.publish(source_list, Policy.load(viewer_for(reader)))
    editing.remove_entry(ListEntry.objects.get())
    publishing.withdraw_list(publication, "Žaljiv opis", by="librarian")
    publishing.reinstate_list(publication, by="librarian")
    assert not ListEntry.objects.exists() and len(published_listing(Publication.objects.get()).works) == 1


def test_publishing_the_same_again_adds_nothing_to_the_ledger(listed, site, reader):
    source_list, policy = listed(site.add("/zakon", law())), Policy.load(viewer_for(reader))
    first, again = (publishing.publish(source_list, policy) for _again in range(2))
    assert first.published_at == again.published_at and LedgerState.objects.get(kind="list").revision == 1
