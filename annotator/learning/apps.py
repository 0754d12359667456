from django.apps import AppConfig


class LearningConfig(AppConfig):
    name = "annotator.learning"
    label = "training"  # its tables are named after it
