import pytest

from annotator.api.errors import ERRORS

TOWN = "/api/v1/projects/town/"
JSON = "application/json"


@pytest.mark.parametrize(
    ("method", "path", "body", "content_type", "status", "cause"),
    [
        ("POST", "annotations/", "{", JSON, 400, "JSON parse error"),
        ("POST", "annotations/", "[]", JSON, 400, "“body”"),
        ("POST", "annotations/", '{"post": "1", "answers": {}}', JSON, 400, "“post”"),
        ("POST", "runs/", '{"modle": "crdd"}', JSON, 400, "“modle”"),
        ("POST", "runs/", '{"model": "\\ud800"}', JSON, 400, "“model”"),
        ("POST", "runs/", "[" * 100_000, JSON, 400, "nested"),
        ("GET", "posts/?limit=0", "", JSON, 400, "“limit”"),
        ("GET", "posts/?search=%00", "", JSON, 400, "“search”"),
        ("GET", f"posts/{10**30}/", "", JSON, 404, "no such thing"),
        ("GET", "exports/posts.pdf", "", JSON, 404, "csv"),
        ("POST", "annotations", "{}", JSON, 404, "slash"),
        ("DELETE", "posts/", "", JSON, 405, "DELETE"),
        ("POST", "imports/", f'["{"x" * 3_000_000}"]', JSON, 413, "as a file"),
        ("POST", "runs/", "model", "text/plain", 415, "text/plain"),
        ("POST", "runs/", '{"model": "banana"}', JSON, 422, "“banana”"),
        ("POST", "predict/", '{"texts": ["Hello"]}', JSON, 422, "no model yet"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_every_error_has_one_shape(owner, api_of, method, path, body, content_type, status, cause):
    response = api_of(owner).generic(method, TOWN + path, body, content_type)
    assert response.status_code == status
    assert response.json() == {"error": response.json()["error"], "code": ERRORS[status][0]}
    assert cause in response.json()["error"]


def test_a_bug_goes_to_the_log_and_not_to_the_caller(owner, api_of, monkeypatch, caplog):
    monkeypatch.setattr("annotator.api.views.projects.project_progress", lambda project: 1 / 0)
    response = api_of(owner).get(TOWN)
    assert (response.status_code, response.json()["code"]) == (500, "server_error")
    assert "division" in caplog.text and "division" not in response.text
