"""PostgreSQL's statistics, which autovacuum refreshes too late for a bulk load."""

from django.apps import apps

from moviesite.db.sql import is_sqlite, run

# Small tables are quick to measure. A large one is measured again once it has doubled.
OUT_OF_DATE = """
    SELECT oid::regclass::text FROM pg_class
    WHERE oid = ANY(%s::regclass[])
    AND (reltuples < 1000 OR pg_relation_size(oid) > 2 * relpages * current_setting('block_size')::bigint)
"""


def refresh_statistics(app_label: str) -> None:
    """A planner that still takes the tables for empty joins them by nested loops, which takes minutes."""
    if is_sqlite():
        return
    tables = [model._meta.db_table for model in apps.get_app_config(app_label).get_models(include_auto_created=True)]
    if names := [name for (name,) in run(OUT_OF_DATE, tables)]:
        run(f"ANALYZE {', '.join(names)}")
