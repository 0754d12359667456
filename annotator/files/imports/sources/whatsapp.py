"""A WhatsApp chat, as Android and iOS export it: `14/05/2024, 21:03 - Ann: the text`."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from annotator.files import layout, limits
from annotator.files.imports.reading.table import FileRow, FileTable

MARKS = "\u200e\u200f\u202a\u202c"  # of the direction of writing
_DAY = rf"\d{{1,4}}[{MARKS}]?[./-] ?\d\d?[{MARKS}]?[./-] ?\d{{1,4}}"
_TIME = r"\D{0,14}\d\d?[:.]\d\d(?:[:.]\d\d)?\D{0,14}?"
START = re.compile(
    rf"[{MARKS}]*\[?(?:(?P<day>{_DAY})\.?[,،]?\s{_TIME}|{_TIME}, (?P<later>{_DAY}))(?:\]|\s[-–])\s"
)
SENDER = re.compile(r'([^:"“„«\n]{1,80}):(?:[ \xa0]|$)', re.MULTILINE)
DELETED = (
    *("This message was deleted", "You deleted this message"),
    *("Diese Nachricht wurde gelöscht", "Du hast diese Nachricht gelöscht"),
    *("Se eliminó este mensaje", "Eliminaste este mensaje", "Este mensaje fue eliminado"),
    *("Mensagem apagada", "Esta mensagem foi apagada", "Você apagou esta mensagem"),
    *("Ce message a été supprimé", "Vous avez supprimé ce message"),
)
EDITED = (
    "This message was edited|Diese Nachricht wurde bearbeitet|Se editó este mensaje"
    "|Mensagem editada|Ce message a été modifié"
)
# What the app writes in a message's place. On iOS that starts with a mark, in any language.
NOTICE = re.compile(
    rf"\u200e.*|<[^<>]+>|null|({'|'.join(DELETED)})\.?"
    r"|Missed (voice|video) call|(live )?location(: https\S+| shared)"
)
ATTACHMENT = re.compile(
    r"\A(<[^<>\n]+>|\u200e?[^\n]+\.\w{3,4} \(file attached\)|\u200e?[A-Z]{3}-\d{8}-WA\d+[^\n]*)$"
    rf"|(\u200e<[^<>\n]+>|<({EDITED})\.?>|\u200e\w+ omitted)\Z",
    re.MULTILINE,
)


def is_chat(first_lines: list[str]) -> bool:
    starts = [START.match(line) for line in first_lines]
    return bool(starts[0]) and any(it and SENDER.match(it.string, it.end()) for it in starts)


def read_chat(lines: Iterable[str]) -> FileTable:
    columns = [layout.ID, layout.TEXT, layout.AUTHOR, "date"]
    table = FileTable("a WhatsApp chat", columns, iter(()), source="WhatsApp", has_records=True)
    table.rows = _rows(table, lines)
    return table


def _messages(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each with the number of its first line."""
    first, own, size = 0, list[str](), 0
    for number, line in enumerate(lines, 1):
        if START.match(line.lstrip()):
            if first:
                yield first, "".join(own)
            first, own, size = number, [], 0
        if (size := size + len(line)) > limits.ROW_CHARACTERS:
            raise limits.too_long(first)
        own.append(line)
    yield first, "".join(own)


def _rows(table: FileTable, lines: Iterable[str]) -> Iterator[FileRow]:
    repeats: Counter[str] = Counter()
    for number, message in _messages(lines):
        start = START.match(message := layout.clean(message))
        sender = start and SENDER.match(message, start.end())
        text = ATTACHMENT.sub("", message[sender.end() :]).strip() if sender else ""
        if not (start and sender and text) or NOTICE.fullmatch(text):
            table.left_out["row", "of WhatsApp’s notices, media and deleted messages"] += 1
            continue
        # A message has no id. This one is the same in a later export of the chat.
        key = hashlib.blake2b(message.encode(), digest_size=8).hexdigest()
        repeats[key] += 1
        cells = {
            layout.ID: key if repeats[key] == 1 else f"{key}-{repeats[key]}",
            layout.TEXT: text,
            layout.AUTHOR: sender[1].strip(f"~ \u202f{MARKS}"),
            "date": re.sub(f"[{MARKS}]", "", start["day"] or start["later"]),
        }
        yield FileRow(number, cells, record=cells)
