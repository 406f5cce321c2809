from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import CheckConstraint

from ledger import schema
from ledger.tables import metadata
from queue_specs.errors import NightdeskError
from tests.conftest import new_database


def test_migrations_and_tables_agree(db):
    with schema.alembic_connection(db) as connection:
        differences = compare_metadata(
            MigrationContext.configure(connection, opts={"compare_server_default": True}), metadata
        )
    declared = {
        rule.name
        for table in metadata.tables.values()
        for rule in table.constraints
        if isinstance(rule, CheckConstraint)
    }
    built = db.rows("SELECT conname FROM pg_constraint WHERE contype = 'c' AND connamespace = 'public'::regnamespace")
    assert differences == []
    assert {row.conname for row in built} == declared


def test_many_processes_may_migrate_at_once(servers, home):
    with new_database(servers, template="template0") as empty, ThreadPoolExecutor() as pool:
        home.settings["NIGHTDESK_DATABASE_URL"] = empty.url
        list(pool.map(lambda _: home.run("migrate"), range(3)))
        assert schema.revision(empty) == schema.HEAD


def test_a_database_from_a_later_release_is_left_alone(db):
    db.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(NightdeskError, match="Upgrade Nightdesk"):
        schema.migrate(db)
