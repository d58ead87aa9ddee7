from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LedgerPosition",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("offset", models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="rule",
            name="key",
            field=models.CharField(db_index=True, default="", max_length=32),
        ),
        migrations.CreateModel(
            name="LedgerState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=12)),
                ("key", models.CharField(max_length=150)),
                ("revision", models.IntegerField()),
                ("by", models.CharField(max_length=150)),
                ("state", models.JSONField(null=True)),
                ("applied", models.BooleanField()),
                ("settled", models.BooleanField()),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("applied", False)), fields=["id"], name="ledger_unapplied"),
                    models.Index(condition=models.Q(("settled", False)), fields=["kind"], name="ledger_unsettled"),
                ],
                "constraints": [models.UniqueConstraint(fields=("kind", "key"), name="one_state_per_thing")],
            },
        ),
    ]
