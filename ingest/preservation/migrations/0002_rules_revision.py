"""Add the rules' revision: a random token that triggers replace whenever a rule is written.

It is random because a counter would come back to an earlier value after a rollback or a restore.
SQLite drops a table's triggers when a migration remakes it, so a later change to the rules' table must make them again.
"""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

SQLITE_TOKEN = "hex(randomblob(16))"
POSTGRESQL_TOKEN = "gen_random_uuid()::text"
EVENTS = ("insert", "update", "delete")
TRIGGERS = {
    "sqlite": [
        f"INSERT INTO rules_revision VALUES (1, {SQLITE_TOKEN})",
        *(
            f"CREATE TRIGGER rules_revised_by_{event} AFTER {event.upper()} ON archive_rule"
            f" BEGIN UPDATE rules_revision SET token = {SQLITE_TOKEN}; END"
            for event in EVENTS
        ),
    ],
    "postgresql": [
        f"INSERT INTO rules_revision VALUES (1, {POSTGRESQL_TOKEN})",
        "CREATE OR REPLACE FUNCTION revise_rules() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT"
        f" AS $$ BEGIN UPDATE rules_revision SET token = {POSTGRESQL_TOKEN}; RETURN NULL; END $$",
        "CREATE TRIGGER rules_revised AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON archive_rule"
        " FOR EACH STATEMENT EXECUTE FUNCTION revise_rules()",
    ],
}
REMOVALS = {
    "sqlite": [f"DROP TRIGGER IF EXISTS rules_revised_by_{event}" for event in EVENTS],
    "postgresql": ["DROP FUNCTION revise_rules CASCADE"],
}


def add_revision(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    schema_editor.execute("CREATE TABLE rules_revision (id integer PRIMARY KEY, token text NOT NULL)")
    for statement in TRIGGERS[schema_editor.connection.vendor]:
        schema_editor.execute(statement, None)


def remove_revision(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in [*REMOVALS[schema_editor.connection.vendor], "DROP TABLE rules_revision"]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("preservation", "0001_initial"), ("archive", "0007_indexes_for_rule_changes")]
    operations = [migrations.RunPython(add_revision, remove_revision)]
