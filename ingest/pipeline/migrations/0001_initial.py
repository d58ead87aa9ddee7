import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("archive", "0007_indexes_for_rule_changes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Enrichment",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="archive.document",
                    ),
                ),
                ("text", models.CharField(max_length=50)),
                ("stamps", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="StepState",
            fields=[
                ("name", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("version", models.PositiveIntegerField()),
                ("generation", models.PositiveIntegerField(default=0)),
                ("cursor", models.CharField(max_length=32, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="StepRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.CharField(max_length=30)),
                ("document_id", models.CharField(max_length=32)),
            ],
            options={
                "indexes": [models.Index(fields=["document_id"], name="step_request_document")],
            },
        ),
        migrations.CreateModel(
            name="StepFailure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.CharField(max_length=30)),
                ("error", models.TextField()),
                ("retry_at", models.DateTimeField(null=True)),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="archive.document",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["step", "retry_at"], name="step_failure_retry")],
                "constraints": [models.UniqueConstraint(fields=("document", "step"), name="one_failure_per_step")],
            },
        ),
    ]
