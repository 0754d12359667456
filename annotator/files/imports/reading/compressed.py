"""A single file packed by gzip, Zstandard, bzip2 or xz, read without unpacking it to disk."""

import bz2
import gzip
import lzma
import re
import sys
import zlib
from collections.abc import Callable
from typing import IO, Any

from annotator.files import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 1 << 22
# Reddit's dumps are packed with a window of 2 GB, which the library must be told to allow.
LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
# By the bytes that each format starts with.
OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": lambda file: zstd.open(file, options=LONG_WINDOW),
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
SUFFIX = re.compile(r"\.(gz|gzip|zstd?|bz2|xz)$", re.IGNORECASE)


def unpack(file: IO[bytes], start: bytes, limit: int) -> IO[bytes] | None:
    """The content, if the file is packed. No stated size can be trusted, so it is measured."""
    opener = next((each for mark, each in OPENERS.items() if re.match(mark, start)), None)
    if opener is None:
        return None
    content = opener(file)
    try:
        while content.read(BLOCK):
            if content.tell() > limit:
                raise limits.unpacks_too_far(limit)
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise limits.damaged_file(error) from None
    content.seek(0)
    return content
