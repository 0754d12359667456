from annotator.agreement.charts import _bars
from ml.figure import Figure


def test_a_bar_is_as_long_as_its_figure():
    assert 'width="80.00%"' in _bars("Agreement", {"α": Figure(0.8, 100, 0.7, 0.9)})
