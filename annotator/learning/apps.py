from importlib import import_module

from django.apps import AppConfig


class LearningConfig(AppConfig):
    name = "annotator.learning"
    label = "training"  # its tables are named after it

    def ready(self) -> None:
        for package in ("predictions", "reading"):
            import_module(f"{self.name}.{package}.tasks")
