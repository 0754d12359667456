from django.contrib.auth import views as auth
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import reverse_lazy


class SignIn(auth.LoginView):
    template_name = "projects/sign_in.html"


class Account(SuccessMessageMixin, auth.PasswordChangeView):
    template_name = "projects/account.html"
    success_url = reverse_lazy("projects:account")
    success_message = "Your password is changed. Your other browsers are signed out."
