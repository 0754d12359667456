from django.urls import path

from annotator.study.views import overview

app_name = "study"
urlpatterns = [
    path("", overview.overview, name="overview"),
    path("preparing/", overview.preparing, name="preparing"),
    path("prepare/", overview.prepare, name="prepare"),
]
