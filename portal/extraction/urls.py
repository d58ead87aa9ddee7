from django.urls import path

from portal.extraction.views import mappings, proxy, sparql, templates, tracked

urlpatterns = [
    path("templates", templates.templates, name="templates"),
    path("templates/new", templates.editor, name="new-template"),
    path("templates/preview", templates.preview_part, name="template-preview"),
    path("templates/import", templates.import_templates, name="import-templates"),
    path("templates/saved/<str:name>", templates.editor, name="template"),
    path("templates/saved/<str:name>/export", templates.export_template, name="export-template"),
    path("templates/saved/<str:name>/remove", templates.remove_template, name="remove-template"),
    path("templates/mappings", mappings.mappings, name="mappings"),
    path("templates/mappings/<slug:vocabulary>", mappings.mappings, name="vocabulary-mappings"),
    path("templates/schedules", tracked.schedules, name="schedules"),
    path("templates/schedules/<int:id>/end", tracked.end, name="end-schedule"),
    path("templates/proxy", proxy.proxy, name="proxy"),
    path("tracked", tracked.tracked, name="tracked"),
    path("tracked/<str:name>", tracked.tracked_values, name="tracked-values"),
    path("sparql", sparql.sparql, name="sparql"),
]
