from typing import Any

from annotator.results.commands import EstimateCommand, as_text
from annotator.results.sections.effects import regression_table
from ml.requests import RegressRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print a logistic regression of an answer on columns of the posts' files."
    request = RegressRequest

    def estimate(self, study: Study, asked: RegressRequest) -> tuple[Any, str]:
        found = study.regress(asked)
        return found.document(), as_text(
            regression_table(found, found.value, asked).behind(found.question.gate)
        )
