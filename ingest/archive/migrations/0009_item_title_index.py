from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0008_analyser_index"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                models.F("outside_collection"),
                models.Func("title", output_field=models.TextField(), template="SUBSTR(%(expressions)s, 1, 100)"),
                models.F("id"),
                condition=models.Q(("outside_collection__isnull", False)),
                name="document_item_title",
            ),
        ),
    ]
