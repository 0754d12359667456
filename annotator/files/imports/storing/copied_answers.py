"""Notice answers that the project already has under another name. They would inflate agreement."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from annotator.corpus.models import Post
from annotator.files.imports.storing.staging import Stage
from annotator.labelling.answers import given_answers
from annotator.projects.questions import load_questions

COMPARED = 2_000  # annotations
FEWEST = 2  # answers


def warnings(stage: Stage) -> Iterator[str]:
    staged, project = list(islice(stage.annotations(), COMPARED)), stage.project
    if stage.is_first or not staged:
        return
    posts = Post.objects.visible(project).filter(key__in={each.key for each in staged})
    keys, questions = dict(posts.values_list("id", "key")), load_questions(project)
    names = dict(project.annotators.values_list("id", "name"))
    standing: dict[tuple[str, str], dict[str, str]] = {}  # by post and question: by annotator
    for given in given_answers(project, keys.keys()) if keys else ():
        place = (keys[given.post_id], questions[given.question_id].key)
        standing.setdefault(place, {})[names[given.annotator_id]] = given.value
    new: Counter[str] = Counter()
    same: Counter[tuple[str, str]] = Counter()
    for each in staged:
        for question, value in each.answers.items():
            others = standing.get((each.key, question), {})
            if others.get(each.annotator) != value:
                new[each.annotator] += 1
                same.update((each.annotator, name) for name in others if others[name] == value)
    for (name, other), count in same.items():
        if count == new[name] >= FEWEST:
            yield (
                f"Warning: {count:,} of {count:,} new answers of “{name}” are the same as those of "
                f"“{other}”. If they are one person, use one name: two would inflate agreement."
            )
