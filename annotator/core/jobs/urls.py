from django.urls import path

from annotator.core.jobs import views

app_name = "jobs"
urlpatterns = [path("jobs/<int:job_id>/", views.status, name="status")]
