"""Two people edit the same thing: a three-way merge of what was seen, sent and stored since."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms

from annotator.core.errors import Conflict
from ml.refusal import Refusal

SEEN = "seen"  # the hidden field that holds what the page showed


class MergingForm(forms.Form):
    """Give it what is stored now as `initial`, and print `{{ form.seen }}` with its fields.

    A field that was left alone takes the stored value. One that both people changed gets an error
    that quotes the other's, and sending the form again then replaces it.
    """

    shown: Mapping[str, Any] = {}  # what the page had in its fields, once the form is cleaned

    def seen(self) -> str:
        return forms.HiddenInput().render(SEEN, json.dumps(self._stored()))

    def full_clean(self) -> None:
        conflicts = self._merge() if self.is_bound and SEEN in self.data else []
        super().full_clean()
        for name, message in conflicts:
            self.add_error(name, message)

    def _stored(self) -> dict[str, Any]:
        return {name: self[name].initial for name in self.fields}

    def _merge(self) -> list[tuple[str | None, str]]:
        posted = self.data
        seen, stored = _read_seen(self.data[SEEN]), self._stored()
        self.data, self.shown = {name: self[name].data for name in self.fields}, seen
        conflicts: list[tuple[str | None, str]] = []
        for name, field in self.fields.items():
            sent = self.data[name]
            if name not in seen or not field.has_changed(seen[name], sent):
                self.data[name] = stored[name]
            elif seen[name] != stored[name] and field.has_changed(stored[name], sent):
                again = "Yours is still here: save again to replace theirs."
                conflicts.append((name, f"{_changed('this', stored[name])} {again}"))
        for name in sorted(seen.keys() - stored.keys()):
            if (sent := posted.get(name)) and sent != str(seen[name]):
                gone = f"Someone else renamed or removed what you changed to “{sent}”."
                conflicts.append((None, f"{gone} Check the form, and save again."))
        return conflicts


def check_unchanged(data: Mapping[str, Any], subject: str, sent: str, stored: str) -> None:
    """The same for a form of one value, which has what it showed in a hidden field `seen`."""
    if stored not in (data.get(SEEN, stored), sent):
        raise Conflict(f"{_changed(subject, stored)} So your “{sent}” was not saved.")


def _changed(subject: str, value: Any) -> str:
    value = "; ".join(value) if isinstance(value, list) else value
    words = ("on" if value else "off") if isinstance(value, bool) else f"“{value}”"
    change = f"emptied {subject}" if value in (None, "") else f"changed {subject} to {words}"
    return f"While your page was open, someone else {change}{'' if words[-2:] == '.”' else '.'}"


def _read_seen(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        raise Refusal("The form arrived damaged. Reload the page.") from None
