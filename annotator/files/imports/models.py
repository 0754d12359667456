from django.db import models

from annotator.corpus.models import Import


class AddedCells(models.Model):
    """The posts, already in the project, whose empty cell of one column an import has filled."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="added_cells")
    column = models.TextField()
    is_field = models.BooleanField()  # `column` is a field of the post, and not one of its others
    post_ids = models.JSONField()
