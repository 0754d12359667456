import numpy as np
import pytest

from ml.models.base import CannotTrain
from ml.models.multilabel.fasttext_format import is_well_formed
from ml.models.multilabel.fasttext_models import Classifier

LINES = ["yes please", "no thänks"]


@pytest.fixture(scope="module", params=[1, 2])
def stored(request):
    return Classifier.train(LINES, np.eye(2), width=2, ngrams=request.param, seed=0).to_array()


def test_a_model_that_is_cut_short_or_too_long_is_not_loaded(stored):
    assert Classifier.from_array(stored).probabilities(LINES, 2).argmax(axis=1).tolist() == [0, 1]
    for damaged in (stored[:10], stored[:100], stored[:-1], np.append(stored, stored[:1])):
        with pytest.raises(CannotTrain, match="damaged"):
            Classifier.from_array(damaged)


def test_no_size_or_kind_in_it_can_be_changed_unnoticed(stored):
    content = stored.tobytes()
    first_type = content.index(b"\0", 92) + 9
    matrix = content.rindex(b"<label>") + 18
    checked = [*range(12), *range(29, 52), *range(64, 76), *range(84, 92), first_type]
    for place in (*checked, *range(matrix, matrix + 17)):
        for bit in (1, 128):
            changed = stored.copy()
            changed[place] ^= bit
            assert not is_well_formed(changed.tobytes())
