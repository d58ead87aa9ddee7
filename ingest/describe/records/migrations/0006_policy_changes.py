from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def renew_all_records(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """The RDF store is made anew, and the headers may follow an older policy, so every resource is announced once."""
    database = editor.connection.alias
    if apps.get_model("archive", "Resource").objects.using(database).exists():
        scans = apps.get_model("metadata", "ResourceScan").objects.using(database)
        scans.create(source="keys", bounds={"start": "", "end": "\x7f"})


class Migration(migrations.Migration):
    dependencies = [
        ("metadata", "0005_drop_plain_statements"),
    ]

    operations = [
        migrations.CreateModel(
            name="FollowedPolicy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.CharField(default="", max_length=16)),
                ("state", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="ResourceScan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("keys", "Keys"),
                            ("capture", "Capture"),
                            ("members", "Members"),
                            ("items", "Items"),
                            ("capture times", "Capture Times"),
                            ("item dates", "Item Dates"),
                        ],
                        max_length=13,
                    ),
                ),
                ("bounds", models.JSONField()),
                ("position", models.TextField(default="")),
                ("urgent", models.BooleanField(default=False)),
            ],
        ),
        migrations.DeleteModel(
            name="OaiPolicyVersion",
        ),
        migrations.AlterField(
            model_name="oaiheader",
            name="document_id",
            field=models.CharField(max_length=32),
        ),
        migrations.AddIndex(
            model_name="resourcescan",
            index=models.Index(fields=["-urgent", "id"], name="scan_order"),
        ),
        migrations.RunPython(renew_all_records, migrations.RunPython.noop),
    ]
