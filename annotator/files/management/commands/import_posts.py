from annotator.files.imports.commands import ImportCommand
from annotator.files.imports.mapping import POSTS


class Command(ImportCommand):
    help = "Import a file of posts, whole or not at all, and wait until their key topics are ready."
    kind = POSTS
