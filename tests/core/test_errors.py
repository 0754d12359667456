import errno

import psycopg
import pytest
from django.db import OperationalError

from annotator.core.errors import is_storage_fault, storage_fault


@pytest.mark.parametrize(
    "cause", [OSError(errno.EDQUOT, "Kontingent überschritten"), psycopg.errors.DiskFull("voll")]
)
def test_a_full_disk_is_known_by_its_code_in_any_language(cause):
    wrapper = OperationalError()
    wrapper.__cause__ = cause
    assert "disk is full" in storage_fault(cause) and "disk is full" in storage_fault(wrapper)


def test_an_error_that_only_quotes_the_words_is_no_storage_fault():
    assert not is_storage_fault(ValueError("The post says: No space left on device"))
