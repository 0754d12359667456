"""The account that a new server starts with."""

from django.contrib.auth.models import User
from django.utils.crypto import get_random_string

USERNAME = "admin"


def sign_in_advice() -> str:
    """Say how to sign in. Until someone has, each start makes the admin a new random password."""
    admin = User.objects.filter(is_superuser=True).order_by("id").first()
    if admin is None or (admin.username == USERNAME and admin.last_login is None):
        password = get_random_string(16)
        admin = admin or User(username=USERNAME, is_superuser=True)
        admin.set_password(password)
        admin.save()
        return f"Sign in with\n  Username: {admin.username}\n  Password: {password}"
    return (
        f"Sign in as {admin.username} with your password. "
        f"The command `changepassword {admin.username}` sets a new one."
    )
