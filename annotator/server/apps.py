from django.apps import AppConfig
from django.core.checks import register

from annotator.server.checks import check_set_up


class ServerConfig(AppConfig):
    name = "annotator.server"

    def ready(self) -> None:
        register(check_set_up, "stanceloop")
