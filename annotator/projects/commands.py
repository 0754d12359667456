"""What every command shares."""

from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotator.core.errors import storage_fault
from annotator.core.requests import Once
from annotator.projects.models import Project
from ml.refusal import Refusal


class StanceloopCommand(BaseCommand):
    """Works on an empty data folder, and turns a refusal into one message and a non-zero exit."""

    requires_system_checks: list[str] = []

    def add_base_argument(self, parser: CommandParser, *args: Any, **kwargs: Any) -> None:
        # Django's only hook between making the parser and adding the command's own flags.
        parser.register("action", None, Once)
        super().add_base_argument(parser, *args, **kwargs)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            migrate()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        except OperationalError as error:
            raise CommandError(f"{storage_fault(error)} ({error})") from None


def migrate() -> None:
    with FileLock(settings.DATA_DIR / "setup.lock"):
        executor = MigrationExecutor(connection)
        plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
        if plan and connection.introspection.table_names():
            call_command("migrate", verbosity=0)
        elif plan:  # an empty database has no rows to migrate, and replaying would take seconds
            executor.recorder.ensure_schema()
            with connection.schema_editor() as editor:
                for model in apps.get_models():
                    editor.create_model(model)
                for migration, _ in plan:
                    executor.recorder.record_applied(migration.app_label, migration.name)


def find_project(slug: str) -> Project:
    try:
        return Project.objects.get(slug=slug)
    except Project.DoesNotExist:
        known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True))
        hint = f"The projects are: {known}." if known else "Make one with create_project."
        raise Refusal(f"There is no project called “{slug}”. {hint}") from None


def existing_file(name: str) -> Path:
    if not Path(name).is_file():
        raise Refusal(f"There is no file called “{name}”.")
    return Path(name)
