from typing import Any

from django.conf import settings
from django.db import migrations, models
from django.db.models import Exists, Min, OuterRef


def make_founders_owners(apps: Any, schema_editor: Any) -> None:
    """Make each organisation's earliest member its owner, passing over closed accounts."""
    organisations = apps.get_model("perma", "Organisation")
    members, owners = organisations.members.through.objects, organisations.owners.through.objects
    earliest = members.filter(user__is_active=True).values("organisation").annotate(first=Min("id")).values("first")
    for member in list(members.filter(id__in=earliest)):
        owners.create(organisation_id=member.organisation_id, user_id=member.user_id)


def clear_purged_titles(apps: Any, schema_editor: Any) -> None:
    links = apps.get_model("perma", "Link").objects.exclude(page_title="")
    purged = apps.get_model("archive", "Tombstone").objects.values("id")
    emptied = apps.get_model("archive", "Capture").objects.filter(record_type="revisit", original=None)
    links.filter(capture_id__in=purged).update(page_title="")
    links.filter(rendered_id__in=purged).update(page_title="")
    links.filter(Exists(emptied.filter(id=OuterRef("capture_id")))).update(page_title="")


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0002_ledger"),
        ("perma", "0002_ledger"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(model_name="link", name="collections", field=models.JSONField(default=list)),
        migrations.AddField(model_name="link", name="handed_out", field=models.BooleanField(default=False)),
        migrations.AddField(
            model_name="organisation",
            name="owners",
            field=models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL),
        ),
        migrations.RunPython(make_founders_owners, migrations.RunPython.noop),
        migrations.RunPython(clear_purged_titles, migrations.RunPython.noop),
    ]
