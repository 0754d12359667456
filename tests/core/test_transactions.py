from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotator.core.transactions import write_transaction
from annotator.labelling.queue import locked_queue
from ml.refusal import Refusal
from tests.factories import make_project


@pytest.mark.races
def test_nested_and_failed_transactions_hold_nobody_up_and_no_write_is_lost(transactional_db):
    project = make_project()

    def count(number):
        try:
            with write_transaction(), locked_queue(project) as queue:
                queue.version += 1
                if number % 3 == 0:
                    raise Refusal("Not this one.")
        except Refusal:
            pass
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(count, range(30)))
    with locked_queue(project) as queue:
        assert queue.version == 20
