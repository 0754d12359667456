"""An annotator's note to the reviewers."""

from annotator.labelling.assignment import own_post
from annotator.labelling.models import Flag
from annotator.projects.models import Annotator
from ml.refusal import Refusal

NOTE_LENGTH = 2000


def raise_flag(annotator: Annotator, post_id: int, note: str) -> Flag:
    """Flag a post that was handed to the annotator. The same note again adds nothing."""
    note = note.strip()
    if not 0 < len(note) <= NOTE_LENGTH or "\x00" in note:
        raise Refusal(f"A note needs 1 to {NOTE_LENGTH:,} characters of text.")
    post = own_post(annotator, post_id).row.post
    own = annotator.flags.filter(post=post, note=note).first()
    return own or annotator.flags.create(project=annotator.project, post=post, note=note)
