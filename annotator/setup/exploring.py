"""Reading the corpus, to see what can be asked of it."""

from contextlib import suppress
from typing import Any

import numpy as np
from django import forms

from annotator.corpus.loading import column_uses, load_corpus
from annotator.projects.models import Project
from annotator.results.search import Search, find_posts
from annotator.setup.examples import count_phrases
from ml.columns.groups import Grouping, group_posts
from ml.refusal import Refusal

MOST_COLUMNS, MOST_GROUPS, MOST_TOPICS = 6, 100, 40


class ExploringForm(forms.Form):
    """Words, and a menu for each column that divides the posts."""

    q = forms.CharField(
        label="Words or a “phrase”", required=False, max_length=200, widget=forms.SearchInput
    )
    shuffle = forms.IntegerField(required=False, min_value=0, max_value=10**9)

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.project, self.posts = project, load_corpus(project)
        self.groupings: dict[str, Grouping] = {}
        for name in column_uses(project).splits[:MOST_COLUMNS] if len(self.posts) else ():
            with suppress(Refusal):  # dates that could be read in two ways
                self._offer(name, group_posts(self.posts.column(name)))

    def _offer(self, column: str, grouping: Grouping) -> None:
        sizes = np.bincount(grouping.of_post, minlength=len(grouping.groups))
        groups = zip(grouping.groups[:MOST_GROUPS], sizes, strict=False)
        choices = [(it.name, f"{it.name[:30]} ({size:,})") for it, size in groups if size]
        self.groupings[f"in:{column}"] = grouping
        self.fields[f"in:{column}"] = forms.ChoiceField(
            label=column[:30], required=False, choices=[("", "Any"), *choices]
        )

    def filters(self) -> list[forms.BoundField]:
        return [self[name] for name in self.groupings]

    def found(self) -> np.ndarray:
        """Ids, in a random order that is not the queue's. Copies of a text show once."""
        data, posts = self.cleaned_data, self.posts
        kept = posts.holds(find_posts(self.project, Search(words=data["q"])))
        for name, grouping in self.groupings.items():
            if data[name]:
                kept &= grouping.holds(data[name])
        rows = np.flatnonzero(kept)[np.unique(posts.texts[kept], return_index=True)[1]]
        return np.random.default_rng(data["shuffle"] or 0).permutation(posts.ids[rows])


def commonest_topics(project: Project) -> list[tuple[str, int]]:
    """With their numbers of posts. They are found only while they are asked, or nothing is."""
    if project.has_codebook and not project.has_topics:
        return []
    counts = count_phrases(project).posts
    return sorted(counts.items(), key=lambda it: (-it[1], it[0]))[:MOST_TOPICS]
