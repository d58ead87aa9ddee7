from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def make_entries(apps: Any, schema_editor: Any) -> None:
    """Make an entry of each line of a batch. A batch with a private link takes its retries in private."""
    links, entry = apps.get_model("perma", "Link").objects, apps.get_model("perma", "ListEntry")
    lists = apps.get_model("perma", "SourceList").objects
    for pk in list(lists.values_list("id", flat=True)):
        lines = lists.get(id=pk).lines
        codes = [line["code"] for line in lines if "code" in line]
        private = dict(links.filter(code__in=codes).values_list("code", "private"))
        entry.objects.bulk_create(
            entry(
                source_list_id=pk,
                position=position,
                url=line["url"],
                link_id=line["code"] if line.get("code") in private else None,
                error=line.get("error", ""),
                pinpoint=_pinpoint(line["url"]),
            )
            for position, line in enumerate(lines, 1)
        )
        lists.filter(id=pk).update(private=any(private.values()))


def _pinpoint(url: str) -> str:
    fragment = url.partition("#")[2]
    return fragment if all(character.isalnum() or character in "-_." for character in fragment) else ""


def copy_statuses(apps: Any, schema_editor: Any) -> None:
    page = apps.get_model("archive", "Capture").objects.filter(id=OuterRef("capture_id"))
    apps.get_model("perma", "Link").objects.update(http_status=Subquery(page.values("status")))


class Migration(migrations.Migration):
    dependencies = [("perma", "0004_source_lists")]

    operations = [migrations.RunPython(make_entries), migrations.RunPython(copy_statuses)]
