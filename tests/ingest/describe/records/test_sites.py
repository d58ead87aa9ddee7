from ingest.access import Policy, viewer_for
from ingest.describe.records.described_resources import described_resources
from ingest.describe.records.sites import set_addresses, site_at


def title(site, user=None):
    policy = Policy.load(viewer_for(user)) if user else Policy.load()
    return [described.title for described in described_resources([site.resource_id], policy)]


def closed_site(archive):
    archive.add("https://a.example/", "<title>Zaupni načrt</title>", collection="skrito", unpublished=True)
    site = site_at("a.example")
    archive.catch_up()
    return site


def test_a_private_snapshot_does_not_show_its_owner_the_draft_of_a_closed_site(archive, reader, librarian):
    archive.add("https://a.example/moje", "<title>Moje</title>", owner=reader)
    site = closed_site(archive)
    assert (title(site), title(site, reader), title(site, librarian)) == ([], ["a.example"], ["Zaupni načrt"])


def test_a_sites_first_public_page_does_not_bring_out_the_draft_of_its_closed_ones(archive, librarian):
    site = closed_site(archive)
    assert title(site, librarian) == ["Zaupni načrt"]
    archive.add("https://a.example/javno", "<title>Javno</title>")
    assert title(site) == ["a.example"]


def test_an_address_that_a_site_gave_up_can_start_another_site(db):
    first = site_at("a.example")
    set_addresses(first, ["b.example"])
    second = site_at("a.example")
    assert second != first and site_at("a.example") == second
    assert [prefix.host for prefix in first.prefixes.all()] == ["b.example"]
