from django.urls import include, path, re_path

from portal.citing import keeping, ordering, organisations, pages

LINK = "^p/(?P<code>[^/]+)"

urlpatterns = [
    path("p/", pages.find, name="find-link"),
    re_path(rf"{LINK}/(?P<name>screenshot\.png|print\.pdf)$", pages.picture, name="link-picture"),
    re_path(rf"{LINK}/download\.(?P<extension>warc\.gz|wacz)$", pages.package, name="link-download"),
    re_path(rf"{LINK}/citation\.(?P<extension>bib|ris|json)$", pages.citation, name="link-citation"),
    path("p/<str:code>/edit", keeping.edit_link, name="edit-link"),
    path("p/<str:code>/delete", keeping.delete_link, name="delete-link"),
    path("p/<str:code>/withdraw", keeping.withdraw, name="withdraw-link"),
    path("p/<path:code>", pages.permalink, name="permalink"),
    path("P/<path:code>", pages.permalink, name="permalink-in-capitals"),
    re_path("^captures/(?P<capture_id>[0-9a-f]{32})/cite$", pages.cite, name="cite-capture"),
    path("snapshot", ordering.snapshot, name="snapshot"),
    path("snapshot/batches", ordering.batches, name="batches"),
    path("snapshot/batches/<int:id>", ordering.batch, name="batch"),
    path("snapshot/batches/<int:id>/export.csv", ordering.batch, {"as_csv": True}, name="batch-csv"),
    path("links", keeping.my_links, name="my-links"),
    path("links/export.csv", keeping.my_links, {"as_csv": True}, name="my-links-csv"),
    path("links/folders/<int:id>", keeping.my_links, name="folder"),
    path("links/folders/<int:id>/export.csv", keeping.my_links, {"as_csv": True}, name="folder-csv"),
    path("links/folders/<int:id>/add", keeping.edit_folder, {"action": "add"}, name="add-folder"),
    path("links/folders/<int:id>/rename", keeping.edit_folder, {"action": "rename"}, name="rename-folder"),
    path("links/folders/<int:id>/delete", keeping.edit_folder, {"action": "delete"}, name="delete-folder"),
    path("links/organisations", organisations.found, name="new-organisation"),
    path("links/organisations/<int:id>", organisations.organisation, name="organisation"),
    path("links/organisations/<int:id>/members", organisations.members, name="organisation-members"),
    path("v1/", include("portal.citing.perma_api.urls")),
]
