import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="AuthorityOutage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("setting", "HRAMBA_TIMESTAMP_URL or HRAMBA_FETCH_PROXY is not a usable address."),
                            ("no_connection", "The authority cannot be reached."),
                            ("slow", "The authority does not answer in time."),
                            ("refused", "The authority refuses the request."),
                            ("bad_token", "The authority's answer is not a valid time stamp."),
                            ("clock", "The authority's clock and this machine's differ by more than an hour."),
                        ],
                        max_length=13,
                    ),
                ),
                ("detail", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Stamp",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("time", models.DateTimeField(db_index=True)),
                ("authority", models.TextField()),
                ("token_sha256", models.CharField(max_length=64)),
                ("fingerprint", models.CharField(max_length=64)),
                ("head", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="LinkStamp",
            fields=[
                ("code", models.CharField(max_length=9, primary_key=True, serialize=False)),
                ("salt", models.CharField(default="", max_length=32)),
                (
                    "stamp",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="links",
                        to="timestamps.stamp",
                    ),
                ),
            ],
        ),
    ]
