from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from annotator.projects.commands import StanceloopCommand
from annotator.projects.resets import public_link, reset_path
from ml.refusal import Refusal


class Command(StanceloopCommand):
    help = "Print a link that sets a new password for an account, and signs it in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", help="by default, the server's admin")
        parser.add_argument("--port", type=int, default=8000, help="without STANCELOOP_URL")

    def handle(self, username: str | None, port: int, **options: Any) -> None:
        wanted = {"username": username} if username else {"is_superuser": True}
        user = User.objects.filter(**wanted).order_by("id").first()
        if user is None:
            raise Refusal(
                f"There is no account called “{username}”."
                if username
                else "This server has no admin yet. The command `serve` makes one."
            )
        self.stderr.write(f"This link sets a password for {user.username}. It works once.")
        self.stdout.write(public_link(reset_path(user), f"http://127.0.0.1:{port}"))
