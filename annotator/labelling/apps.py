from django.apps import AppConfig

from annotator.core.lookups import register_lookups


class LabellingConfig(AppConfig):
    name = "annotator.labelling"

    def ready(self) -> None:
        register_lookups()
