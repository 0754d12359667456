from typing import Any

from django.db import models

from annotator.corpus.models import Import

CELL_FIELDS = ("subject", "author", "parent_key")  # of a post, which a later file can fill in


class AddedCells(models.Model):
    """Some posts, already in the project, whose empty cell of one column an import has filled."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="added_cells")
    column = models.TextField()
    is_field = models.BooleanField()  # `column` is a field of the post, and not one of its others
    post_ids = models.JSONField()

    def taken_from(self, post: dict[str, Any]) -> dict[str, Any]:
        """Empty this cell among a post's values."""
        if self.is_field:
            post[self.column] = ""
        else:
            post["columns"].pop(self.column, None)
        return post
