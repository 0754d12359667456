"""The names under which annotators leave the project, the same in every export and the report."""

from annotator.projects.models import IMPORTED, Project


def annotator_names(project: Project, pseudonyms: bool) -> dict[int, str]:
    """By annotator id. Pseudonyms count in order of joining, so a newcomer changes nobody's."""
    names = dict(project.annotators.order_by("id").values_list("id", "name"))
    if pseudonyms:
        people = [pk for pk, name in names.items() if name != IMPORTED]
        names |= {pk: f"Annotator {number}" for number, pk in enumerate(people, 1)}
    return names
