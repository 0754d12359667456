from django.db import models
from django.utils import timezone


class FormReceipt(models.Model):
    """Shows that a form was sent, so that a second copy of it is not carried out."""

    digest = models.CharField(max_length=64, primary_key=True)
    location = models.TextField(blank=True)  # where it led; empty while it is being carried out
    created_at = models.DateTimeField(default=timezone.now)
