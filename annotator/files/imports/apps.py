from django.apps import AppConfig


class ImportsConfig(AppConfig):
    name = "annotator.files.imports"
    label = "exchange"  # its tables are named after it
