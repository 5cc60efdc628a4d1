"""The site's tables as they were at any point in its migrations."""

from collections.abc import Iterable
from typing import Any

from django.apps.registry import Apps
from django.db import connection, models
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState

from moviesite.db.sql import checked_at_once

Key = tuple[str, str]
Model = type[models.Model]


def applied_migrations() -> list[Key]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def unknown_migration(keys: Iterable[Key]) -> str | None:
    """The name of one that this version does not have."""
    on_disk = MigrationLoader(None).disk_migrations
    known = {*on_disk, *(replaced for migration in on_disk.values() for replaced in migration.replaces)}
    return next((".".join(key) for key in keys if key not in known), None)


def steps(executor: MigrationExecutor, *, applied: bool) -> list[Migration]:
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    done = executor.loader.applied_migrations
    return [step for step, _backwards in plan if ((step.app_label, step.name) in done) == applied]


def stored_apps() -> Apps:
    """The registry of the models that the database has, which may be behind the code."""
    state = ProjectState()
    for step in steps(MigrationExecutor(connection), applied=True):
        step.mutate_state(state, preserve=False)
    return state.apps


def tables_of(registry: Apps) -> dict[str, Model]:
    everything = registry.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in everything if model._meta.managed and not model._meta.proxy}


def columns_of(model: Model) -> dict[str, "models.Field[Any, Any]"]:
    return {str(field.column): field for field in model._meta.local_concrete_fields if not field.generated}


def build_schema(migrations: list[Key]) -> ProjectState:
    """In an empty database."""
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    # Django chooses between a squashed migration and its parts by what is recorded, so it is shown the record.
    recorder.migration_qs.bulk_create(recorder.Migration(app=app, name=name) for app, name in migrations)
    executor = MigrationExecutor(connection)
    recorder.flush()
    return apply(executor, steps(executor, applied=True), ProjectState())


def migrate_onward(state: ProjectState) -> ProjectState:
    executor = MigrationExecutor(connection)
    return apply(executor, steps(executor, applied=False), state)


def apply(executor: MigrationExecutor, migrations: list[Migration], state: ProjectState) -> ProjectState:
    state.apps  # noqa: B018 (cached here, or else again by every migration)
    for migration in migrations:
        with checked_at_once():
            state = executor.apply_migration(state, migration)
    executor.check_replacements()
    state.clear_delayed_apps_cache()
    return state
