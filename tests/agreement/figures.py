from annotator.labelling.history import load_answers
from annotator.results.study import load_study
from ml.agreement.groups import group_agreement


def agreement_document(project):
    return load_study(project).agreement().document()


def agreement_on(project, group):
    return group_agreement(load_answers(project), group)
