"""The forms of the Files page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import forms

from annotator.files import limits
from annotator.files.imports import mapping as m
from annotator.files.imports.reading.delimited import SEPARATORS
from annotator.files.layout import clean
from ml.columns.authors import author_columns

GUESS = ("", "Guess")
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "windows-1252": "Windows, Western European",
    "windows-1250": "Windows, Central European",
    "windows-1251": "Windows, Cyrillic",
    "windows-1253": "Windows, Greek",
    "windows-1254": "Windows, Turkish",
    "windows-1255": "Windows, Hebrew",
    "windows-1256": "Windows, Arabic",
    "windows-1257": "Windows, Baltic",
    "windows-1258": "Windows, Vietnamese",
    "cp874": "Windows, Thai",
    "cp932": "Windows, Japanese",
    "cp949": "Windows, Korean",
    "gb18030": "Windows, Simplified Chinese",
    "big5hkscs": "Windows, Traditional Chinese",
    "mac-roman": "Mac, Western European",
    "cp850": "DOS, Western European",
}


def _number(when_empty: str) -> forms.NumberInput:
    return forms.NumberInput({"placeholder": when_empty})


class UploadForm(forms.Form):
    file = forms.FileField()


class RestoreForm(forms.Form):
    file = forms.FileField(label="Archive", widget=forms.FileInput({"accept": ".zip"}))
    slug = forms.CharField(
        label="Short name (optional)",
        required=False,
        help_text="It goes in the project's address. Leave it empty to go by the archive's.",
    )


class ReadingForm(forms.Form):
    """How the file as a whole is read. Its columns and values come as fields of their own."""

    kind = forms.ChoiceField(
        label="The file holds", choices=[(m.POSTS, "Posts"), (m.LABELS, "Annotators’ labels")]
    )
    sheet = forms.CharField(required=False, strip=False)
    encoding = forms.ChoiceField(
        required=False,
        choices=[GUESS, *((name, f"{words} ({name})") for name, words in ENCODINGS.items())],
    )
    separator = forms.ChoiceField(
        required=False,
        choices=[GUESS, *((mark, name.capitalize()) for mark, name in SEPARATORS.items())],
    )
    # A use and a column, such as `author:handle`. It is empty if the answer was left as it stood.
    author = forms.CharField(required=False, strip=False)
    # The kind and the mapping that the page shows, which another tab may have changed since.
    shown = forms.JSONField(required=False, widget=forms.HiddenInput)
    annotator = forms.CharField(
        label="Whose labels are these?",
        required=False,
        max_length=limits.NAME_CHARACTERS,
        help_text="Name one annotator, and the labels count towards agreement.",
    )
    no_header = forms.BooleanField(label="There is no header row", required=False)
    skip_empty = forms.BooleanField(label="Leave out rows with no text", required=False)
    header_row = forms.IntegerField(
        required=False, min_value=0, max_value=limits.ROWS, widget=_number("Guess")
    )
    verbatim = forms.BooleanField(
        label="Leave codes such as &amp; and RT in the texts", required=False
    )
    where_column = forms.CharField(label="Only rows where", required=False)
    where_operator = forms.ChoiceField(label="Test", required=False, choices=m.OPERATORS)
    where_value = forms.CharField(label="Value", required=False)
    sample = forms.IntegerField(
        label="Random sample of",
        required=False,
        min_value=0,
        max_value=limits.ROWS,
        widget=_number("All"),
    )
    seed = forms.IntegerField(required=False, widget=_number("0"))
    random = forms.BooleanField(
        label="The posts that this file labels are a simple random sample of the project’s",
        required=False,
        help_text="Then its labels count towards the shares. The report says that you stated it.",
    )

    @classmethod
    def showing(cls, kind: str, mapping: m.FileMapping) -> "ReadingForm":
        initial = {name: value for name, value in vars(mapping).items() if value}
        for condition in map(m.Condition.parse, mapping.where[:1]):
            initial |= {f"where_{name}": value for name, value in condition._asdict().items()}
        return cls(initial={"kind": kind, "shown": [kind, mapping.model_dump()], **initial})

    def clean_shown(self) -> tuple[str, m.FileMapping] | None:
        if not (shown := self.cleaned_data["shown"]):
            return None
        try:
            kind, mapping = shown
            return kind, m.FileMapping.model_validate(mapping)
        except (TypeError, ValueError):
            raise forms.ValidationError("The page is damaged. Load it again.") from None

    def offer_sheets(self, sheets: Iterable[str]) -> None:
        self.fields["sheet"].widget = forms.Select(choices=[GUESS, *((s, s) for s in sheets)])

    def offer_columns(self, columns: Sequence[str]) -> None:
        """Without any, as when the file is too large to be read whole, one can be typed."""
        if columns:
            choices = [("", "No filter"), *((name, name[:40]) for name in columns)]
            self.fields["where_column"].widget = forms.Select(choices=choices)

    def mapping(self, kind: str, before: m.FileMapping) -> m.FileMapping:
        """Posts and labels have other columns, so a change of kind has those guessed afresh."""
        data = self.cleaned_data
        numbers = {name: data[name] or 0 for name in ("header_row", "sample", "seed")}
        reading = {name: (data | numbers)[name] for name in m.READING}
        same = data["kind"] == kind
        on_page = [
            clean(it.removeprefix("column:")) for it in self.data if it.startswith("column:")
        ]
        unseen = {} if on_page else before.columns  # a refusal stood in their place
        columns = unseen | _chosen(self.data, "column:") if same else {}
        use, _, column = data["author"].partition(":")
        if same and use in (m.AUTHOR, m.KEEP):
            columns = {name: m.KEEP if it == m.AUTHOR else it for name, it in columns.items()}
            columns[clean(column)] = use
            if use == m.KEEP:  # or the guess would come back
                columns = dict.fromkeys(author_columns(on_page)[:1], m.KEEP) | columns
        # A name's box always shows the name that stands, so an empty one has been cleared.
        values = {
            word: meaning
            for word, meaning in before.values.items()
            if not (word.startswith(f"{m.ANNOTATOR}:") and f"value:{word}" in self.data)
        } | _chosen(self.data, "value:")
        condition = f"{data['where_column']}{data['where_operator'] or '='}{data['where_value']}"
        where = [condition] if data["where_column"] else []
        ticks = {name: data[name] for name in ("annotator", "skip_empty", "verbatim", "random")}
        choices: dict[str, Any] = reading | numbers | ticks
        return m.FileMapping(columns=columns, values=values, **choices, where=where)


def _chosen(data: Mapping[str, Any], prefix: str) -> dict[str, str]:
    """A guess that was left as it stood comes as an empty value."""
    return {
        clean(name.removeprefix(prefix)): clean(data[name])
        for name in data
        if name.startswith(prefix) and clean(data[name])
    }
