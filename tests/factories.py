"""Small projects for tests, made with the product's own functions."""

from django.contrib.auth.models import User

from annotator.core.jobs.inline import finish_jobs
from annotator.corpus import split
from annotator.corpus.models import Import, Post
from annotator.labelling.answers import add_annotation
from annotator.labelling.assignment import find_state, next_posts
from annotator.labelling.bodies import AnnotatorAnswers
from annotator.labelling.models import Origin
from annotator.labelling.queue import locked_queue, refresh_posts
from annotator.labelling.submitting import save_answers
from annotator.labelling.tasks import prepare_posts, preparing_jobs
from annotator.projects.access import join
from annotator.projects.creating import create_project
from annotator.projects.models import IMPORTED, Role
from annotator.projects.questions import ensure_topics
from ml.gates import shut_by
from ml.questions import TOPIC, kind_of, name_of
from ml.scheme_file import check_scheme

PASSWORD = "a long test phrase"
SIDES = {
    "for": "The author wants the town centre to be car-free.",
    "against": "The author wants cars to stay in the town centre.",
}
# A relevance gate, a gated stance, a six-way frame and a scale: `make_project(**CODEBOOK)`.
CODEBOOK = {
    "topics": None,
    "stance": SIDES | {"only_if": {"relevant": "yes"}},
    "choices": {
        "relevant": {"text": "Is the post about the town centre?", "values": ["yes", "no"]},
        "frame": {
            "text": "What does it mostly appeal to?",
            "values": {
                "cost": "The author writes about money.",
                "safety": "The author writes about danger.",
                "health": "The author writes about health.",
                "freedom": "The author writes about freedom.",
                "environment": "The author writes about nature.",
                "other": "",
            },
            "only_if": {"relevant": "yes"},
        },
        "strength": {"text": "How strongly?", "values": ["1", "2", "3", "4", "5"], "ordered": True},
    },
}


def make_project(slug="town", **scheme):
    """A stance and topics that need two posts, unless `scheme` says otherwise (`topics=None`)."""
    defaults = {"title": "Town centre", "stance": SIDES, "topics": {"min_posts": 2}}
    return create_project(slug, check_scheme(defaults | scheme))


def make_member(project, name, role=Role.ANNOTATOR):
    user = User.objects.filter(username=name).first()
    return join(project, user or User.objects.create_user(name, password=PASSWORD), role)


def debate_texts(count):
    """Distinct posts. Even ones are for, odd ones against; each names the bus and the tax."""
    frames = [
        "I love the bus and I support the tax. Please close it to cars, I say {} times.",
        "I hate the bus and the tax is terrible. Let us drive, I say {} times.",
    ]
    return [frames[number % 2].format(number) for number in range(count)]


def add_posts(project, texts, **fields):
    """Store, parse and queue posts, with the ids p0, p1 and so on. `fields` go on each post."""
    source = project.imports.create(kind="posts", file_name="posts.csv", status=Import.Status.READY)
    posts = []
    for number, text in enumerate(texts, project.posts.count()):
        group = split.text_group(text)
        own = {"is_test": split.is_test(group, project.test_share), "draw": split.draw(group)}
        own |= {"key": f"p{number}", "text": text, "group": group} | fields
        posts.append(Post(project=project, source=source, **own))
    Post.objects.bulk_create(posts)
    prepare_posts(project)
    finish_jobs(preparing_jobs(project))
    return posts


def add_labels(project, name, post, answers, **fields):
    """Store a revision as a file would, with values by question key and no checks."""
    annotator, _ = project.annotators.get_or_create(name=name)
    known = {it.key: it for it in project.questions.all()}
    values = {(known.get(key) or question_for(project, key)).pk: it for key, it in answers.items()}
    role = {"role": Origin.IMPORTED} if name == IMPORTED else {}
    annotation = add_annotation(annotator, post.pk, values, **role | fields)
    refresh_posts(project, [post.pk])
    project.mark_changed()
    return annotation


def question_for(project, key):
    if kind_of(key) == TOPIC:
        return ensure_topics(project, [name_of(key)])[name_of(key)]
    return project.questions.get(kind=kind_of(key), name=name_of(key))


def answer_all(state, index=0):
    """The same choice, by its place, for each of a handed-out post's questions that it opens."""
    answers = {
        each.key: state.project.describe(each.question).values[index] for each in state.questions
    }
    return {key: value for key, value in answers.items() if not shut_by(key, state.gates, answers)}


def submit(annotator, post_id, answers, **details):
    """Save answers by question key, whether or not the post was handed out."""
    body = AnnotatorAnswers.model_construct(post=post_id, answers=answers, **details)
    with locked_queue(annotator.project) as queue:
        return save_answers(queue, find_state(annotator.project, post_id), annotator, body)


def label_next(annotator, index=0):
    """Answer the annotator's next post. Returns its id, or None when there is no work."""
    for state in next_posts(annotator):
        asked = {each.key for each in state.open_to(annotator.pk)}
        answers = {key: value for key, value in answer_all(state, index).items() if key in asked}
        submit(annotator, state.row.post_id, answers, seconds=10)
        return state.row.post_id
    return None
