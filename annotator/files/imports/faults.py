"""What is wrong with a file, row by row."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ml.refusal import Refusal

LISTED = 1_000  # reading stops here, so a file that is wrong throughout is refused quickly
IN_MESSAGE = 10


class Fault(NamedTuple):
    row: int
    column: str
    cause: str
    family: str = ""  # with `word`: an unknown value, which a mapping can mend
    word: str = ""

    def __str__(self) -> str:
        where = f", column “{self.column}”" if self.column else ""
        return f"Row {self.row}{where}: {self.cause}."


class NeedsOption(Refusal):
    """Mended by a choice in the preview. A command adds its `option`, which no page may name."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option


class FaultyFile(Refusal):
    def __init__(self, faults: "Faults") -> None:
        self.faults = sorted(faults.found)
        count = len(self.faults)
        lines = [str(fault) for fault in self.faults[:IN_MESSAGE]]
        if count == 1:
            super().__init__(f"{lines[0]} Nothing was imported.")
            return
        size = f"at least {count:,}" if count >= LISTED else f"{count:,}"
        more = [f"… and {count - IN_MESSAGE:,} more."] if count > IN_MESSAGE else []
        super().__init__(
            "\n".join([f"The file has {size} faults, so nothing was imported.", *lines, *more])
        )


@dataclass
class Faults:
    found: list[Fault] = field(default_factory=list)

    def add(self, row: int, column: str, cause: str, family: str = "", word: str = "") -> None:
        self.found.append(Fault(row, column, cause, family, word))
        if len(self.found) >= LISTED:
            raise FaultyFile(self)

    def check(self) -> None:
        if self.found:
            raise FaultyFile(self)
