import json
from dataclasses import replace

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotator.agreement.drift import load_series
from annotator.api.tokens import create_token
from annotator.results.study import load_study
from benchmarks.drift import ANN, BEN, Setting, Simulated, rate
from ml.agreement.drift import find_drift
from ml.agreement.expected import read_series
from ml.records import FILE
from tests.factories import add_labels, add_posts, debate_texts, make_member

SEEDS = range(20_000, 20_200)  # the benchmark's first, so the limits allow for chance


@pytest.mark.slow
def test_a_fall_of_20_points_is_mostly_noticed_though_few_posts_are_shared():
    assert rate(Setting(fall=0.2), SEEDS) >= 0.68


@pytest.mark.slow
@pytest.mark.parametrize("setting", [Setting(), Setting(aimed_from=200)])
def test_a_steady_annotator_is_seldom_noticed_even_if_the_aim_changes(setting):
    assert rate(setting, SEEDS) < 0.08


def test_the_model_tells_which_of_two_people_has_changed():
    def named(model):
        found = Simulated(Setting(False, model, fall=0.45), 0, 350).look(350)
        return [{it.person, it.partner} for it in found]

    assert named("good") == [{ANN, None}]
    assert all(ANN in it for it in named("none")) and named("none")


def test_a_file_sorted_by_its_labels_is_no_drift():
    study = Simulated(Setting(model="none"), 0, 400)
    given = study.given[study.given["value"].argsort()]
    given["id"] = range(len(given))

    def look(imported):
        answers = replace(study.answers(400), given=given)
        return find_drift(
            {"stance": read_series(answers, "stance", lambda _: study.predictions, {}, imported)}
        )

    assert {it.person for it in look([])} & {ANN, BEN}
    assert look(given["id"]) == []


@pytest.mark.slow
def test_the_admin_is_told_on_the_pages_by_the_command_and_by_the_api(project, owner, client_of):
    client, sides = client_of(owner), ["for", "against"]

    def get(route, **more):
        return client.get(reverse(route, args=[project.slug]), **more)

    assert "Nothing to follow yet" in get("agreement:over_time").text
    for number, post in enumerate(add_posts(project, debate_texts(156))):
        if number == 105:
            assert "No drift is seen" in get("agreement:over_time").text
        for name in ("ann", "ben", "cy"):
            is_wrong = name == "ben" and number >= 105 and number % 3 > 0
            add_labels(
                project, name, post, {"stance": sides[(number + is_wrong) % 2]}, reason="random"
            )
    notices = json.loads(call_command("drift", project.slug, "--json"))["notices"]
    assert [(it["annotator"], it["partner"], it["value"]) for it in notices] == [
        ("ben", None, None)
    ]
    token = {"Authorization": f"Bearer {create_token(owner.user, 'test')}"}
    assert get("api:drift", headers=token).json()["notices"] == notices
    assert reverse("agreement:drift", args=[project.slug]) in get("setup:overview").text
    assert "ben agrees less than before" in get("agreement:drift").text
    early, _, late = get("agreement:over_time").context["team"]
    assert (early.alpha.value, early.last, late.last) == (1, 52, 156) and late.alpha.value < 0.6


def test_second_opinions_on_a_file_s_posts_are_followed_and_the_file_is_not(project, tmp_path):
    texts = debate_texts(3)
    (tmp_path / "a.csv").write_text(
        "text,annotator,stance\n" + "".join(f'"{it}",ann,for\n' for it in texts)
    )
    call_command("import_posts", project.slug, tmp_path / "a.csv")
    project.refresh_from_db()
    ben = make_member(project, "ben")
    for post in project.posts.all():
        add_labels(project, "ben", post, {"stance": "for"}, reason=post.queue_row.reason)
    assert set(project.annotations.values_list("reason", flat=True)) == {FILE}
    series = load_series(project, load_study(project))["stance"]
    assert len(series.person) == 6 and (series.is_timed == (series.person == ben.pk)).all()
