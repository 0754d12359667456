from tests.files.imports.conftest import save, store  # noqa: F401
