from typing import Any

from annotator.results.commands import EstimateCommand, as_text
from annotator.results.sections.regressions import regression_tables
from ml.requests import RegressRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print a regression of an answer on columns of the posts' files."
    request = RegressRequest

    def estimate(self, study: Study, asked: RegressRequest) -> tuple[Any, str]:
        found = study.regress(asked)
        tables = (it.behind(found.question.gate) for it in regression_tables(found, asked))
        return found.document(), "\n\n".join(map(as_text, tables))
