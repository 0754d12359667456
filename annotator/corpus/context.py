"""What people see above a post: its subject, what it replies to, and any chosen columns."""

from dataclasses import dataclass

from annotator.core.rows import query
from annotator.corpus.models import Import, Post
from annotator.projects.models import Project

LONGEST_CHAIN = 50
_BY_KEY = (
    "SELECT p.text, p.parent_key FROM corpus_post p JOIN corpus_import i ON i.id = p.source_id "
    "WHERE p.project_id = ? AND p.key = ? AND i.status = ?"
)


@dataclass(frozen=True)
class PostContext:
    subject: str
    columns: dict[str, str]
    chain: list[str]  # the texts of the posts that lead to this one, its parent last
    has_earlier: bool  # the chain goes on before these
    note: str  # why the chain does not start with an opening post, if nothing earlier can be shown


def shown_cells(project: Project, post: Post) -> dict[str, str]:
    cells = (post.columns | {"author": post.author}) if project.shown_columns else {}
    return {name: str(cells[name]) for name in project.shown_columns if cells.get(name)}


def post_context(project: Project, post: Post, depth: int = 1) -> PostContext | None:
    """With so many posts of the chain. A post that is no reply costs no query."""
    columns = shown_cells(project, post)
    if not (post.subject or post.parent_key or columns):
        return None
    chain: list[str] = []
    key, seen, note = post.parent_key, {post.key}, ""
    while key and len(chain) < depth and not note:
        if key in seen:
            note = "These replies form a loop, so there is no first post."
        elif found := query(_BY_KEY, project.pk, key, Import.Status.READY.value):
            seen.add(key)
            [(text, key)] = found
            chain.insert(0, text)
        else:
            which = "The first of these" if chain else "This post"
            note = f"{which} replies to a post that is not in the project."
    if key and len(chain) == LONGEST_CHAIN:
        note = f"Only the last {LONGEST_CHAIN} posts of the chain are shown."
    return PostContext(post.subject, columns, chain, bool(key) and not note, note)
