"""Users' text stays text. Every route is opened, and every kind of link on its page."""

import csv
import io
import re
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import pytest
from django.urls import URLResolver, get_resolver, resolve, reverse
from playwright.sync_api import expect

from annotator.api.tokens import create_token
from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.running import run_job
from annotator.files.imports.importing import start_import
from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.tasks import import_jobs
from annotator.files.imports.uploads import receive
from annotator.labelling.flags import raise_flag
from annotator.learning.predictions.packing import finish_packing
from annotator.learning.predictions.texts import request_texts
from annotator.learning.runs.requesting import request_run
from annotator.projects.invites import create_invite
from annotator.projects.models import Question
from annotator.projects.questions import ensure_topics
from tests.factories import (
    add_labels,
    add_posts,
    debate_texts,
    label_next,
    make_member,
    make_project,
)

# Leaves an attribute in either kind of quotes, and then opens an element.
MARKUP = """x"' onx=1><x-x>"""
GUIDELINES = f"{MARKUP}\n\n<script>x</script>\n\n[a](javascript:x) ![b](javascript:x)"
# No header, or one whose file name cannot leave its quotes.
DOWNLOAD = r'(attachment; filename="([^"\\\r\n]|\\.)+")?'
# What forms put in an address.
QUERIES = [
    ("results:report", {"names": "real"}),
    ("setup:topics", {"q": MARKUP}),
    ("results:posts", {"q": MARKUP, "topic": MARKUP}),
]


class Page(HTMLParser):
    def __init__(self, source, may_have_style):
        super().__init__()
        self.faults, self.links, self.shows_markup = [], [], False
        self.may_have_style = may_have_style
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        named = {name: value or "" for name, value in attrs}
        is_code = tag == "script" and "src" not in named and "json" not in named.get("type", "")
        is_style = (tag == "style" or "style" in named) and not self.may_have_style
        has_handler = any(name.startswith(("on", "hx-on")) for name in named)
        is_script_link = any(value.startswith("javascript:") for value in named.values())
        if tag == "x-x" or is_code or is_style or has_handler or is_script_link:
            self.faults.append(self.get_starttag_text())
        self.links += [named[name] for name in ("href", "hx-get") if name in named]

    def handle_data(self, data):
        self.shows_markup |= MARKUP in data


def upload(owner, rows, start=True):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    source = receive(owner.project, "posts", f"{MARKUP}.csv", io.BytesIO(file.getvalue().encode()))
    if start:
        start_import(source, FileMapping(), owner)
    return source


@pytest.fixture
def study(db):
    """A trained project with markup wherever a person can type, and the ids for its routes."""
    sides = {"for": f"For {MARKUP}", "against": f"Against {MARKUP}"}
    tags = {MARKUP: MARKUP, f"{MARKUP} too": MARKUP}
    project = make_project(title=MARKUP, stance=sides, tags=tags, targets=[MARKUP])
    project.guidelines = GUIDELINES
    project.save()
    owner = make_member(project, MARKUP, "admin")
    rows = [
        [f"{MARKUP}{n}", f"{text} {MARKUP}", *[MARKUP] * 2, f"{MARKUP}{n % 2}"]
        for n, text in enumerate(debate_texts(24))
    ]
    source = upload(owner, [["id", "text", "subject", "author", f"{MARKUP} column"], *rows])
    finish_jobs(project.jobs.all())
    posts = list(project.posts.order_by("id"))
    for number, post in enumerate(posts[:21]):
        for turn, name in enumerate([f"{MARKUP} 1", f"{MARKUP} 2"]):
            side = (number + (turn and number == 0)) % 2
            answers = {"stance": ["for", "against"][side]}
            answers |= dict.fromkeys(["topic:tax", f"target:{MARKUP}"], ["support", "oppose"][side])
            answers |= {f"tag:{tag}": ["yes", "no"][side] for tag in tags}
            add_labels(project, name, post, answers, seconds=5)
    Question.objects.filter(name="tax").update(name=MARKUP)
    project.mark_changed()
    raise_flag(owner, label_next(owner), MARKUP)
    create_token(owner.user, MARKUP)
    request_run(project, MARKUP, forced="powerset-tfidf")
    finish_jobs(project.jobs.filter(kind__in=["train", "plan_predictions", "predict_posts"]))
    job = request_texts(project, [f"I love the tax. {MARKUP}"])
    finish_jobs(project.jobs.filter(pk=job.pk))
    finish_packing(project)
    ids = {"import_id": source.pk, "post_id": posts[0].pk, "job_id": job.pk}
    ids |= {
        "run_id": project.runs.get().pk,
        "question_id": project.questions.filter(kind="tag")[0].pk,
    }
    return owner, {"slug": "town", **ids}


def routes(patterns=None, space="", names=()):
    """The name of each route, with the names of its arguments."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        own = (*names, *each.pattern.converters)
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, each.namespace or space, own)
        elif each.name:
            yield f"{space}:{each.name}", own


@pytest.mark.slow
def test_markup_stays_text_and_no_page_has_inline_script(study, client_of):
    owner, arguments = study
    preview = upload(owner, [[f"{MARKUP} a", "text"], [MARKUP, MARKUP]], start=False)
    faulty = upload(owner, [["text", "stance"], [MARKUP, MARKUP]])
    run_job(import_jobs(faulty).get().pk)
    invite = create_invite(owner, "annotator", MARKUP)
    addresses = [
        *(
            reverse(name, kwargs={key: arguments[key] for key in own})
            for name, own in routes()
            if set(own) <= set(arguments) and not name.startswith("server")
        ),
        *(reverse("files:import", args=["town", each.pk]) for each in (preview, faulty)),
        reverse("files:faults", args=["town", faulty.pk]),
        reverse("files:export", args=["town"]) + "?table=posts&format=csv",
        *(reverse(name, args=["town"]) + "?" + urlencode(query) for name, query in QUERIES),
        invite,
    ]
    browser, kinds, faults, showing = client_of(owner), set(), [], set()
    for address in addresses:
        response, name = browser.get(address), resolve(urlsplit(address).path).view_name
        assert "default-src 'self'" in response["Content-Security-Policy"]
        assert "unsafe" not in response["Content-Security-Policy"]
        download = response.get("Content-Disposition", "")
        assert re.fullmatch(DOWNLOAD, download), address
        if "html" not in response.get("Content-Type", ""):
            continue
        # The report is one file, and so has its own styles.
        page = Page(response.getvalue().decode(), may_have_style=bool(download))
        faults += [(address, fault) for fault in page.faults]
        showing |= {name} if page.shows_markup else set()
        for link in (urljoin(address, link) for link in page.links):
            parts = urlsplit(link)
            if parts.path.startswith("/projects/") and not parts.netloc:
                kind = (resolve(parts.path).view_name, *dict(parse_qsl(parts.query)))
                addresses += [link] * (kind not in kinds and link not in addresses)
                kinds.add(kind)
    assert faults == []
    assert showing >= {"agreement:questions", "results:results", "results:report", "api:tokens"}


def test_markup_stays_text_on_the_labelling_page(transactional_db, page_of):
    project = make_project(tags={MARKUP: MARKUP}, targets=[MARKUP])
    add_posts(project, [f"{text} {MARKUP}" for text in debate_texts(2)])
    ensure_topics(project, ["tax"])
    Question.objects.filter(name="tax").update(name=MARKUP)
    page = page_of(make_member(project, "alice"))
    page.goto("/projects/town/label/")
    expect(page.locator("#text")).to_contain_text(MARKUP)
    assert page.locator("#sheet").inner_text().count(MARKUP) >= 4
    assert page.locator("x-x, [onx]").count() == 0
