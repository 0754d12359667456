from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.agreement.views.options import sorted_page
from annotator.core.pages.merging import check_unchanged
from annotator.core.pages.paging import page_of, search_words
from annotator.core.pages.wording import counted
from annotator.corpus.phrases import posts_holding, topic_warning
from annotator.corpus.topics import lacks_key_topics
from annotator.labelling.history import load_answers
from annotator.projects.access import View, requires
from annotator.projects.models import Action, Annotator, Role
from annotator.setup import curation, hints
from annotator.setup.examples import EXAMPLES, load_examples
from annotator.setup.topics import ListedTopic, add_kappas, list_topics
from annotator.setup.views.editing import editing
from ml.agreement.answers import merge_conflicts
from ml.agreement.questions import UNRANKED, lowest_ranks
from ml.questions import TOPIC, topic_phrase
from ml.refusal import Refusal

ORDERS: dict[str, Callable[[ListedTopic], Any] | None] = {
    "most posts": None,
    "most answers": lambda topic: -topic.answers,
    # Shrunk towards zero, so that two neutral answers of two do not lead the list.
    "most neutral": lambda topic: -topic.neutral / (topic.answers + 2),
    "name": lambda topic: topic.name,
}
OFFERED = 300  # names in the list under a field


def curates(view: View) -> View:
    """Guard a page that is for admins, and for projects that ask about topics."""

    @requires(Role.ADMIN)
    @wraps(view)
    def guarded(request: HttpRequest, member: Annotator, **arguments: Any) -> HttpResponseBase:
        if not member.project.has_topics:
            raise Http404("This project does not ask about topics.")
        return view(request, member, **arguments)

    return guarded


@curates
@require_GET
def topics(request: HttpRequest, member: Annotator, hidden: bool = False) -> HttpResponse:
    project, words = member.project, search_words(request)
    listed = [t for t in list_topics(project) if t.is_hidden == hidden]
    wanted = [part.strip() for part in words.lower().split(",") if part.strip()]
    found = [topic for topic in listed if any(map(topic.matches, wanted))] if wanted else listed
    ranks = cache(lambda: lowest_ranks(load_answers(project), TOPIC, "cohen"))
    orders = ORDERS | {"lowest agreement": lambda topic: ranks().get(topic.id, UNRANKED)}
    context = sorted_page(request, found, orders)
    add_kappas(project, context["page"])
    examples = load_examples({t.phrase: t.example_ids[:1] for t in context["page"]}, 45)
    context |= {
        "hidden": hidden,
        "words": words,
        "count": len(listed),
        "answered": sum(topic.answers > 0 for topic in listed),
        "rows": [(topic, examples[topic.phrase]) for topic in context["page"]],
        "lacks_topics": lacks_key_topics(project),
        "last_change": curation.topic_changes(project).first(),
    }
    return render(request, "setup/topics.html", context)


@curates
@require_GET
def topic(request: HttpRequest, member: Annotator) -> HttpResponse:
    project, phrase = member.project, request.GET.get("phrase")
    listed = list_topics(project)
    found = next((t for t in listed if any(each.phrase == phrase for each in t.group)), None)
    if found is None:
        return redirect("setup:topics", project.slug)
    add_kappas(project, [found])
    each_gets = max(EXAMPLES // len(found.group), 1)
    ids = {each.phrase: each.example_ids[:each_gets] for each in found.group}
    if not any(ids.values()):
        holding = posts_holding(project, found.phrase)
        ids[found.phrase] = list(holding.values_list("id", flat=True)[:EXAMPLES])
    context = {
        "topic": found,
        "examples": [each for own in load_examples(ids, 130).values() for each in own],
        "others": [t.name for t in listed if t is not found and not t.is_hidden][:OFFERED],
    }
    return render(request, "setup/topic.html", context)


@curates
@require_http_methods(["GET", "POST"])
def suggestions(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        hints.request_synonyms(project)
        return redirect("setup:topic_suggestions", project.slug)
    listed, job = list_topics(project), hints.synonyms_job(project)
    context = {
        "hide": hints.hiding_hints(listed),
        "merge": hints.merging_hints(listed, job),
        "job": job,
    }
    return render(request, "setup/topic_suggestions.html", context)


@curates
@require_GET
def changes(request: HttpRequest, member: Annotator) -> HttpResponse:
    page = page_of(request, curation.topic_changes(member.project))
    return render(request, "setup/topic_changes.html", {"page": page})


@curates
@require_POST
def curate(request: HttpRequest, member: Annotator) -> HttpResponse:
    phrases = request.POST.getlist("phrase")
    first = phrases[0] if phrases else ""
    match change := request.POST.get("change"):
        case "hide" | "show":
            action = curation.set_hidden(member, phrases, change == "hide")
        case "pin" | "unpin":
            action = curation.set_pinned(member, first, change == "pin")
        case "merge":
            action = curation.merge_topics(member, phrases)
        case "split":
            action = curation.split_topic(member, first)
        case "rename":
            action = _rename(request, member, first)
        case _:
            raise Refusal("Choose what to do with the topics.")
    messages.success(request, f"{action.summary}." if action else "That was so already.")
    if change == "pin" and (warning := topic_warning(member.project, topic_phrase(first))):
        messages.warning(request, f"{warning} You can merge the two, or undo this.")
    if action and change == "merge":
        _warn_of_conflicts(request, member, action)
    return _back(request, member)


@curates
@require_POST
def undo(request: HttpRequest, member: Annotator, action_id: int) -> HttpResponse:
    action = get_object_or_404(curation.topic_changes(member.project), pk=action_id)
    is_undone = "redo" not in request.POST
    curation.set_undone(member, action, is_undone)
    messages.success(request, f"{'Undid' if is_undone else 'Redid'}: {action.summary}.")
    return _back(request, member)


def _rename(request: HttpRequest, admin: Annotator, phrase: str) -> Action | None:
    with editing(request, admin.project) as data:
        name, row = (
            data.get("name", ""),
            admin.project.questions.filter(phrase=topic_phrase(phrase)),
        )
        stored = row.values_list("name", flat=True).first() or phrase
        check_unchanged(data, "its name", topic_phrase(name), stored)
        return curation.rename_topic(admin, phrase, name)


def _warn_of_conflicts(request: HttpRequest, member: Annotator, merge: Action) -> None:
    root = member.project.questions.get(phrase=merge.details["edits"][0].after)
    if count := merge_conflicts(load_answers(member.project))[root.pk]:
        messages.warning(
            request,
            f"On {counted(count, 'post')}, one person's answers on these topics "
            "differ. Those do not count, and the posts are under Disputes.",
        )


def _back(request: HttpRequest, member: Annotator) -> HttpResponse:
    """To the page of topics that sent the form, as it was sorted and searched."""
    start, page = reverse("setup:topics", args=[member.project.slug]), request.POST.get("back", "")
    return redirect(page if page.startswith(start) else start)
