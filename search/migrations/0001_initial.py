import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import ingest.archive.fields
import search.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Index",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(default=search.models.new_name, max_length=12, unique=True)),
                ("engine", models.TextField()),
                ("format", models.SmallIntegerField(default=1)),
                ("live", models.BooleanField(default=False)),
                ("written_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="WordForm",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "index_id",
                        "folded",
                        "form",
                        "language",
                        "lemma",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("folded", ingest.archive.fields.KeyField()),
                ("form", ingest.archive.fields.KeyField()),
                ("language", ingest.archive.fields.KeyField()),
                ("lemma", ingest.archive.fields.KeyField()),
                (
                    "index",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="forms",
                        to="search.index",
                    ),
                ),
            ],
            options={"db_table": "search_form"},
        ),
        migrations.CreateModel(
            name="IndexLanguage",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "index_id", "code", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("code", models.CharField(max_length=12)),
                (
                    "index",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="languages",
                        to="search.index",
                    ),
                ),
            ],
            options={"db_table": "search_language"},
        ),
        migrations.CreateModel(
            name="MissedDocument",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("document_id", models.CharField(max_length=32)),
                (
                    "index",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="missed",
                        to="search.index",
                    ),
                ),
            ],
            options={
                "db_table": "search_missed",
                "constraints": [models.UniqueConstraint(fields=("index", "document_id"), name="missed_once")],
            },
        ),
    ]
