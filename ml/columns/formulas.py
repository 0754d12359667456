"""Keep text from becoming a formula when a CSV file is opened in a spreadsheet.

An apostrophe goes in front. Text that already looks guarded gets one more, so that `unguard` is
the exact inverse. A plain number with a sign is no formula, and stays a number for R and pandas.
"""

import re

RISKY = re.compile(r"(?![-+][0-9]+(\.[0-9]+)?\Z)'*[=+\-@\t\r]")
# Earlier releases guarded +1 too.
GUARDED = re.compile(r"'(?!-[0-9]+(\.[0-9]+)?\Z)'*[=+\-@\t\r]")


def guard(cell: str) -> str:
    return f"'{cell}" if RISKY.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and GUARDED.match(cell) else cell
