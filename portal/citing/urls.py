from django.urls import include, path, re_path

from portal.citing.views import my_links, organisations, permalinks, snapshots

LINK = "^p/(?P<code>[^/]+)"

urlpatterns = [
    path("", include("portal.citing.evidence_urls")),
    path("", include("portal.citing.list_urls")),
    path("", include("portal.citing.paper_urls")),
    path("", include("portal.citing.style_urls")),
    path("p/", permalinks.find, name="find-link"),
    re_path(rf"{LINK}/(?P<name>screenshot\.png|print\.pdf)$", permalinks.picture, name="link-picture"),
    re_path(rf"{LINK}/citation\.(?P<extension>bib|ris|json)$", permalinks.citation, name="link-citation"),
    path("p/<str:code>/edit", my_links.edit_link, name="edit-link"),
    path("p/<str:code>/delete", my_links.delete_link, name="delete-link"),
    path("p/<str:code>/withdraw", my_links.withdraw, name="withdraw-link"),
    path("p/<path:code>", permalinks.permalink, name="permalink"),
    path("P/<path:code>", permalinks.permalink, name="permalink-in-capitals"),
    re_path("^captures/(?P<capture_id>[0-9a-f]{32})/cite$", permalinks.cite, name="cite-capture"),
    path("snapshot", snapshots.snapshot, name="snapshot"),
    path("links", my_links.my_links, name="my-links"),
    path("links/export.csv", my_links.my_links, {"as_csv": True}, name="my-links-csv"),
    path("links/folders/<int:id>", my_links.my_links, name="folder"),
    path("links/folders/<int:id>/export.csv", my_links.my_links, {"as_csv": True}, name="folder-csv"),
    path("links/folders/<int:id>/add", my_links.edit_folder, {"action": "add"}, name="add-folder"),
    path("links/folders/<int:id>/rename", my_links.edit_folder, {"action": "rename"}, name="rename-folder"),
    path("links/folders/<int:id>/delete", my_links.edit_folder, {"action": "delete"}, name="delete-folder"),
    path("links/organisations", organisations.create, name="new-organisation"),
    path("links/organisations/<int:id>", organisations.organisation, name="organisation"),
    path("links/organisations/<int:id>/members", organisations.members, name="organisation-members"),
    path("v1/", include("portal.citing.perma_api.urls")),
]
