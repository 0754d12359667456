"""Checking a fastText model before it is loaded.

One may come in an archive, and fastText's loader is C++ that trusts every size that it reads.
"""

import re
import struct

MAGIC, VERSION, SOFTMAX, SUPERVISED, UNPRUNED = 793712314, 12, 3, 3, -1
# The signature, the training's arguments and the dictionary's sizes, less what only training reads.
_HEAD = struct.Struct("=2i i16x 6i12x 3i8xq")
_MATRIX = struct.Struct("=?2q")  # whether it is quantised, its rows and its columns
_ENTRIES = rb"(?:[^\0]+\0.{8}\x%02x){%d}"  # each has its spelling, its count and its type


def is_well_formed(model: bytes) -> bool:
    """Whether it is a classifier of the kind that we train, with each part as large as it says."""
    if len(model) < _HEAD.size:
        return False
    head = _HEAD.unpack_from(model)
    width, ngrams, _, _, buckets, _, _, _, words, labels = head[2:-1]
    arguments = width, ngrams, SOFTMAX, SUPERVISED, buckets, 0, 0  # the last: no subwords
    if head != (MAGIC, VERSION, *arguments, words + labels, words, labels, UNPRUNED):
        return False
    if ngrams not in (1, 2) or buckets < ngrams - 1 or min(width, words, labels) < 1:
        return False
    dictionary = re.compile(_ENTRIES % (0, words) + _ENTRIES % (1, labels), re.DOTALL)
    if not (entries := dictionary.match(model, _HEAD.size)):
        return False
    place = entries.end()
    for rows in (words + buckets, labels):
        if not model.startswith(_MATRIX.pack(False, rows, width), place):
            return False
        place += _MATRIX.size + 4 * rows * width
    return place == len(model)
