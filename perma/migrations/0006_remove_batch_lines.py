from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("perma", "0005_entries_of_batches")]

    operations = [migrations.RemoveField(model_name="sourcelist", name="lines")]
