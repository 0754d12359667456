from annotator.labelling.history import load_answers
from annotator.results.study import load_study
from ml.agreement.groups import group_agreement


def agreement_document(project):
    return load_study(project).agreement().document()


def agreement_on(project, group):
    return group_agreement(load_answers(project), group)


def independent_stances(project):
    """The answers that count for agreement, by annotator id, in a project with one post."""
    table = load_answers(project).independent
    stance = project.questions.get(kind="stance").pk
    standing = table.standing[table.units["question"][table.standing["unit"]] == stance]
    return {int(it["annotator"]): project.values("stance")[it["value"]] for it in standing}
