from django.urls import path, register_converter
from django.urls.converters import StringConverter

from portal.citing.views import list_entries, lists, own_citations, published_lists

WORDS = {
    "export": "bib|ris|json",
    "list_action": "check|retry|unpublish|delete|delete-paper",
    "entry_action": "up|down|retry|capture|remove",
    "citation_action": "keep|forget|uncorrect",
}
for name, words in WORDS.items():
    register_converter(type("WordConverter", (StringConverter,), {"regex": words}), name)

urlpatterns = [
    path("lists", lists.lists, name="source-lists"),
    path("lists/add", list_entries.add_links, name="add-to-list"),
    path("lists/<int:id>", lists.source_list, name="source-list"),
    path("lists/<int:id>/export.csv", lists.table, name="list-csv"),
    path("snapshot/batches/<int:id>", lists.source_list, name="batch"),
    path("snapshot/batches/<int:id>/export.csv", lists.table, name="batch-csv"),
    path("lists/<int:id>/bibliography", lists.bibliography, name="list-bibliography"),
    path("lists/<int:id>/bibliography.<export:extension>", lists.bibliography, name="list-export"),
    path("lists/<int:id>/paper", lists.paper, name="list-paper"),
    path("lists/<int:id>/edit", lists.edit, name="edit-list"),
    path("lists/<int:id>/publish", lists.publish, name="publish-list"),
    path("lists/<int:id>/<list_action:action>", lists.act, name="list-action"),
    path("lists/<int:id>/entries", list_entries.add_sources, name="add-sources"),
    path("lists/<int:id>/entries/<int:entry>", list_entries.edit, name="list-entry"),
    path("lists/<int:id>/entries/<int:entry>/<entry_action:action>", list_entries.act, name="entry-action"),
    path("l/<str:code>/bibliography.<export:extension>", published_lists.bibliography, name="published-export"),
    path("l/<str:code>/withdraw", published_lists.withdraw, name="withdraw-list"),
    path("l/<path:code>", published_lists.published_list, name="published-list"),
    path("L/<path:code>", published_lists.published_list, name="published-list-in-capitals"),
    path("p/<str:code>/correct", own_citations.edit, name="own-citation"),
    path("p/<str:code>/<citation_action:action>", own_citations.act, name="own-citation-action"),
]
