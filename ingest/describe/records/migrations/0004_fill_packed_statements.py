from django.db import migrations

from ingest.archive.packing import pack_column


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("metadata", "0003_packed_statements")]

    operations = [migrations.RunPython(pack_column("metadata.DraftSupplement", "statements", "packed_statements"))]
