import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0006_packed_draft_and_revisit_indexes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="document",
            name="outside_collection",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="items",
                to="archive.collection",
            ),
        ),
        migrations.AlterField(
            model_name="membership",
            name="collection",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memberships",
                to="archive.collection",
            ),
        ),
        migrations.AddIndex(
            model_name="capture",
            index=models.Index(fields=["time"], name="capture_time"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("outside_collection__isnull", False)),
                fields=["outside_collection", "id"],
                name="document_items",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("outside_date__isnull", False)), fields=["outside_date"], name="document_item_date"
            ),
        ),
        migrations.AddIndex(
            model_name="membership",
            index=models.Index(fields=["collection", "id"], name="membership_by_collection"),
        ),
    ]
