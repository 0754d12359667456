"""Importing this module declares the package's jobs and its tick. Every process does so."""

from annotator.learning import wordings  # noqa: F401
from annotator.learning.outside import borrowing  # noqa: F401
from annotator.learning.predictions import packing, refreshing, texts  # noqa: F401
from annotator.learning.reading import encoding  # noqa: F401
from annotator.learning.runs import analyses, requesting, topic_tags  # noqa: F401
from annotator.learning.schedule import tick  # noqa: F401
