from tests.files.imports.conftest import read, save, store  # noqa: F401
