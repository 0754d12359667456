from typing import Any

from annotator.results.commands import EstimateCommand, as_text
from annotator.results.sections.effects import dividing_table
from ml.requests import DividingRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print the key topics on which the two sides differ most."
    request = DividingRequest

    def estimate(self, study: Study, asked: DividingRequest) -> tuple[Any, str]:
        found = study.dividing_topics(asked)
        return found.document(), as_text(dividing_table(found.pairs, asked))
