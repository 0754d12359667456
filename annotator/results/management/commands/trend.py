from typing import Any

from annotator.results.commands import EstimateCommand, as_text
from annotator.results.sections.effects import trend_table
from ml.requests import TrendRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print how an answer's share changes over a column of dates or numbers."
    request = TrendRequest

    def estimate(self, study: Study, asked: TrendRequest) -> tuple[Any, str]:
        found = study.trend(asked)
        table = trend_table({found.value: found}, asked.over, asked)
        return found.document(), as_text(table.behind(found.question.gate))
