"""When an annotator is shown the model's answers."""

from annotator.labelling.models import Assignment
from annotator.labelling.questions import PostQuestion
from annotator.labelling.state import PostState
from ml.sample import MANY_COPIES

# One training post in this many comes without its suggestion. That hides the test posts, which
# never have one, and gives the dashboard a fair comparison.
WITHHELD_ONE_IN = 4


def attach_suggestion(state: PostState, assignment: Assignment, asked: list[PostQuestion]) -> None:
    """Note on a hold what the model would answer, and whether the annotator is shown it."""
    row = state.row
    is_blind = row.post.is_test or state.pilot is not None or state.is_recoded
    if is_blind or not (state.project.show_suggestions and row.suggestion):
        assignment.suggestion = None
        return
    assignment.suggestion = {
        str(pk): value
        for question in asked
        if (value := row.suggestion.get(question.key))
        in state.project.describe(question.question).values
        for pk in question.ids
    }
    # The hash's last digit is independent of the test split and as good as of the random order.
    is_withheld = int(row.group[-1], 16) % WITHHELD_ONE_IN == 0 or row.copies >= MANY_COPIES
    assignment.suggested |= bool(assignment.suggestion) and not is_withheld
