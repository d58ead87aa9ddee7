import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="LedgerPosition",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("offset", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Folder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="children",
                        to="perma.folder",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LinkBatch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField(default="")),
                ("lines", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "folder",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="perma.folder"
                    ),
                ),
            ],
            options={"db_table": "perma_batch"},
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("code", models.CharField(max_length=9, primary_key=True, serialize=False)),
                ("url", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "being made"),
                            ("failed", "failed"),
                            ("done", "done"),
                            ("deleted", "deleted"),
                            ("withdrawn", "withdrawn"),
                        ],
                        default="pending",
                        max_length=9,
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("browser", "snapshot in a browser"),
                            ("fetch", "snapshot without a browser"),
                            ("file", "file kept as it was"),
                            ("crawl", "capture from a crawl"),
                        ],
                        default="",
                        max_length=7,
                    ),
                ),
                ("private", models.BooleanField(default=False)),
                ("title", models.TextField(default="")),
                ("description", models.TextField(default="")),
                ("capture_id", models.CharField(db_index=True, default="", max_length=32)),
                ("rendered_id", models.CharField(default="", max_length=32)),
                ("captured_at", models.DateTimeField(null=True)),
                ("sha256", models.CharField(default="", max_length=64)),
                ("warnings", models.JSONField(default=list)),
                ("reason", models.TextField(default="")),
                ("legal", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revision", models.IntegerField(default=0)),
                ("settled", models.BooleanField(default=False)),
                ("page_title", models.TextField(default="")),
                ("notes", models.TextField(default="")),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "folder",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="links", to="perma.folder"
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="jobs.job"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FrozenCapture",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("capture_id", models.CharField(db_index=True, max_length=32)),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="frozen", to="perma.link"
                    ),
                ),
            ],
            options={"db_table": "perma_frozen"},
        ),
        migrations.CreateModel(
            name="Organisation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("default_to_private", models.BooleanField(default=False)),
                ("members", models.ManyToManyField(related_name="organisations", to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name="folder",
            name="organisation",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="folders", to="perma.organisation"
            ),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(condition=models.Q(("settled", False)), fields=["code"], name="link_unsettled"),
        ),
        migrations.AddConstraint(
            model_name="folder",
            constraint=models.UniqueConstraint(
                condition=models.Q(("parent", None)), fields=("owner",), name="one_top_folder"
            ),
        ),
    ]
