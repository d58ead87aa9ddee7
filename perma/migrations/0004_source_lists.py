import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_outbox_parts"),
        ("perma", "0003_owners_and_permanence"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameModel("LinkBatch", "SourceList"),
        migrations.CreateModel(
            name="ListPaper",
            fields=[
                (
                    "source_list",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="perma.sourcelist",
                    ),
                ),
                ("name", models.TextField()),
                ("body", models.BinaryField()),
            ],
        ),
        migrations.AddField(model_name="link", name="alternatives", field=models.JSONField(default=list)),
        migrations.AddField(model_name="link", name="dead", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="link", name="http_status", field=models.SmallIntegerField(null=True)),
        migrations.AddField(
            model_name="sourcelist",
            name="check_job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="jobs.job"
            ),
        ),
        migrations.AddField(model_name="sourcelist", name="description", field=models.TextField(default="")),
        migrations.AddField(model_name="sourcelist", name="paper_date", field=models.DateField(null=True)),
        migrations.AddField(model_name="sourcelist", name="private", field=models.BooleanField(default=False)),
        migrations.CreateModel(
            name="ListEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(default=uuid.uuid4)),
                ("position", models.IntegerField()),
                ("url", models.TextField()),
                ("alternatives", models.JSONField(default=list)),
                ("found_as", models.TextField(default="")),
                ("context", models.TextField(default="")),
                ("error", models.TextField(default="")),
                ("replaces_dead", models.BooleanField(default=False)),
                ("pinpoint", models.TextField(default="")),
                ("quote", models.TextField(default="")),
                (
                    "link",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="perma.link"
                    ),
                ),
                (
                    "source_list",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="entries", to="perma.sourcelist"
                    ),
                ),
            ],
            options={
                "ordering": ["position", "id"],
            },
        ),
        migrations.CreateModel(
            name="Publication",
            fields=[
                ("code", models.CharField(max_length=9, primary_key=True, serialize=False)),
                ("name", models.TextField(default="")),
                ("description", models.TextField(default="")),
                ("entries", models.JSONField(default=list)),
                ("published_at", models.DateTimeField(null=True)),
                ("withdrawal", models.TextField(default="")),
                ("check_due_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "source_list",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="publication",
                        to="perma.sourcelist",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OwnCitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.TextField(default="")),
                ("authors", models.TextField(default="")),
                ("issued", models.CharField(default="", max_length=10)),
                ("corrected_at", models.DateTimeField(null=True)),
                ("notes", models.TextField(default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "folder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="own_citations",
                        to="perma.folder",
                    ),
                ),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="own_citations", to="perma.link"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "link"), name="one_own_citation")],
            },
        ),
        migrations.CreateModel(
            name="SourceCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("live", "still live"),
                            ("changed", "changed"),
                            ("moved", "moved"),
                            ("gone", "gone"),
                            ("unreachable", "could not be checked"),
                        ],
                        max_length=11,
                    ),
                ),
                ("checked_at", models.DateTimeField()),
                ("cause", models.CharField(default="", max_length=20)),
                ("http_status", models.SmallIntegerField(null=True)),
                ("moved_to", models.TextField(default="")),
                ("difference", models.JSONField(default=list)),
                ("quotes", models.JSONField(default=dict)),
                ("failing_since", models.DateTimeField(null=True)),
                (
                    "link",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="perma.link"),
                ),
                (
                    "source_list",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="checks", to="perma.sourcelist"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("source_list", "link"), name="one_check_per_source")],
            },
        ),
    ]
