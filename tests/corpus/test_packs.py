from annotator.core.caching import forget
from annotator.core.jobs.inline import finish_jobs
from annotator.corpus import loading
from annotator.files.imports.undoing import undo_import
from tests.factories import make_project
from tests.files.imports.conftest import save, store  # noqa: F401


def contents(project):
    forget()
    posts = loading.load_corpus(project)
    arrays = {name: getattr(posts, name) for name in loading._PACKED} | posts.clusters
    return posts.known_clusters is not None, {
        n: (it.dtype, it.tolist()) for n, it in arrays.items()
    }


def test_a_pack_is_the_rows_until_an_import_changes_them(db, store, monkeypatch):  # noqa: F811
    monkeypatch.setattr("annotator.labelling.tasks.MANY_POSTS", 2)
    project = make_project(topics=None)
    first = store(project, "id,author,parent_id,text\na,Ann,,One\nb,ann,a,Two\nc,,,Three\n")
    changes = [
        lambda: first,
        lambda: store(
            project, "id,author,parent_id,text\nc,Bo,a,Three\nd,Bo,,Four\n", name="b.csv"
        ),
        lambda: undo_import(project.imports.latest("id")),
    ]
    for change in changes:
        change()
        assert not contents(project)[0]
        finish_jobs(project.jobs.all())
        is_packed, packed = contents(project)
        with monkeypatch.context() as plain:
            plain.setattr(loading, "read_pack", lambda project: None)
            assert is_packed and packed == contents(project)[1] and "author" in packed


def test_a_packed_column_is_the_rows_own_and_needs_none_of_them(db, store, monkeypatch):  # noqa: F811
    monkeypatch.setattr("annotator.labelling.tasks.MANY_POSTS", 2)
    project = make_project(topics=None)
    rows = [f"{n},Post {n},{'éb'[n % 2]},2025-01-0{1 + n % 3}T10:0{n}:00Z\n" for n in range(8)]
    store(project, "id,text,party,posted\n" + "".join(rows))

    def columns():
        forget()
        found = map(loading.load_corpus(project).column, ["Party", "posted"])
        return [(it.name, it.cells, it.of_post.tolist(), it.has_dates) for it in found]

    from_rows = columns()
    finish_jobs(project.jobs.all())
    monkeypatch.setattr(loading, "_read_column", None)
    assert columns() == from_rows
