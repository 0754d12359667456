from django.urls import path

from annotator.server.health import health

app_name = "server"
urlpatterns = [path("health/", health, name="health")]
