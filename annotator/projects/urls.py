from django.contrib.auth import views as auth
from django.urls import path
from django.views.generic import TemplateView

app_name = "projects"
urlpatterns = [
    path("", TemplateView.as_view(template_name="base.html"), name="list"),
    path("account/", TemplateView.as_view(template_name="base.html"), name="account"),
    path("sign-in/", auth.LoginView.as_view(template_name="projects/sign_in.html"), name="sign_in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
]
