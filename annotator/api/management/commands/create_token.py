from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from annotator.api.tokens import create_token
from annotator.projects.commands import StanceloopCommand
from ml.refusal import Refusal


class Command(StanceloopCommand):
    help = "Print a new API token for an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="Made by a command", help="what the token is for")

    def handle(self, *args: Any, username: str, name: str, **options: Any) -> str:
        if user := User.objects.filter(username=username).first():
            return create_token(user, name)
        raise Refusal(f"There is no account called “{username}”.")
