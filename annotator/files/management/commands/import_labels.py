from annotator.files.imports.commands import ImportCommand
from annotator.files.imports.mapping import LABELS


class Command(ImportCommand):
    help = (
        "Import annotators' labels, whole or not at all. Unknown annotators and topics are added."
    )
    kind = LABELS
