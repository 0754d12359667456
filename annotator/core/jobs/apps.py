from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "annotator.core.jobs"

    def ready(self) -> None:
        # Commands run jobs themselves, so not only workers must know every kind.
        autodiscover_modules("tasks")
