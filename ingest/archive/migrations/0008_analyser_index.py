from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0007_indexes_for_rule_changes"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("outside_collection", None)), fields=["analyser"], name="document_analyser"
            ),
        ),
    ]
