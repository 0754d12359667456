from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.projects.views import accounts, projects

app_name = "projects"
urlpatterns = [
    path("", projects.project_list, name="list"),
    path("projects/new/", projects.new_project, name="new"),
    path("account/", accounts.Account.as_view(), name="account"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("invite/<str:token>/", accounts.invite, name="invite"),
    path("reset/<str:uidb64>/<str:token>/", accounts.Reset.as_view(), name="reset"),
]
