"""Open an archive and check each row, since the file may come from anyone."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from typing import IO, Annotated, Any, Literal

from django.db import models
from pydantic import AwareDatetime, BaseModel, Field, ValidationError, create_model

from annotator.core.requests import Text
from annotator.files import limits
from annotator.files.archive import format
from ml.refusal import Refusal


class Manifest(BaseModel):
    rows: dict[str, int]
    columns: list[Text]
    accounts: dict[int, Annotated[Text, Field(min_length=1, max_length=150)]]


class _Heading(BaseModel):
    format: Literal["stanceloop-archive"]
    version: int


def damaged(cause: object) -> Refusal:
    return Refusal(f"The archive is damaged: {cause}. Nothing was restored.")


class Archive:
    def __init__(self, package: zipfile.ZipFile) -> None:
        self.package = package
        limits.check_unpacked(package, limits.ARCHIVE_BYTES)
        if format.MANIFEST not in package.namelist():
            raise Refusal("This is not a Stanceloop archive. Import posts into a project instead.")
        with package.open(format.MANIFEST) as file:
            content = file.read(limits.ROW_CHARACTERS)
        self.version = version = _checked(_Heading, content, format.MANIFEST)["version"]
        if version > format.VERSION:
            raise Refusal(
                f"The archive has format version {version}, and this Stanceloop reads up to "
                f"version {format.VERSION}. Upgrade it first."
            )
        self.manifest = Manifest(**_checked(Manifest, content, format.MANIFEST))

    def rows(self, table: format.ArchiveTable) -> Iterator[dict[str, Any]]:
        if table is format.IMPORTS and self.version == 1:
            return
        if table.is_optional and table.name not in self.manifest.rows:
            return
        if table.file not in self.package.namelist():
            raise damaged(f"{table.file} is missing")
        fields: dict[str, Any] = {each.name: _declare(each, table) for each in table.fields}
        fields |= {name: (kind | None, None) for name, kind in table.former.items()}
        row_type, number = create_model(table.name, **fields), 0
        with self.package.open(table.file) as file:
            lines = iter(partial(file.readline, 8 * limits.ROW_CHARACTERS), b"")
            for number, line in enumerate(lines, 1):
                yield _checked(row_type, line, f"{table.file}, line {number}")
        if number != (stated := self.manifest.rows.get(table.name)):
            raise damaged(f"{table.file} has {number:,} rows and should have {stated}")


@contextmanager
def open_archive(file: IO[bytes]) -> Iterator[Archive]:
    if not zipfile.is_zipfile(file):
        raise Refusal("This is not a Stanceloop archive, or it was cut short.")
    try:
        with zipfile.ZipFile(file) as package:
            yield Archive(package)
    except limits.ZIP_ERRORS as error:
        raise damaged(error) from None


def _checked(row_type: type[BaseModel], content: bytes, where: str) -> dict[str, Any]:
    try:
        return vars(row_type.model_validate_json(content))
    except ValidationError as error:
        fault = error.errors()[0]
        raise damaged(", ".join([where, *map(str, fault["loc"])]) + f": {fault['msg']}") from None


def _declare(field: "models.Field[Any, Any]", table: format.ArchiveTable) -> tuple[Any, Any]:
    kind = table.shapes.get(field.name) or _type(field)
    if field.null or field.name == "source":  # version 1 names no import
        return kind | None, None
    optional = field.has_default() or (field.blank and not field.primary_key)
    return kind, Field(default_factory=field.get_default) if optional else ...


def _type(field: "models.Field[Any, Any]") -> Any:
    if field.choices:
        return Literal[tuple([value for value, _ in field.flatchoices] + [""] * field.blank)]
    if isinstance(field, models.CharField | models.TextField):
        return Annotated[Text, Field(max_length=field.max_length)]
    if isinstance(field, models.BooleanField):
        return bool
    if isinstance(field, models.FloatField):
        return Annotated[float, Field(allow_inf_nan=False)]
    if isinstance(field, models.DateTimeField):
        return AwareDatetime
    if isinstance(field, models.DateField):
        return date
    return Annotated[int, Field(gt=-(2**63), lt=2**63)]
