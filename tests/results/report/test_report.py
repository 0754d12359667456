import html
import re

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotator.learning.predictions.refreshing import live_run
from annotator.learning.templatetags.scores import system_name
from annotator.projects.models import Role
from annotator.results.report.document import report as whole_report
from tests.factories import CODEBOOK, add_labels, add_posts, debate_texts, make_member, make_project
from tests.learning.reading import read
from tests.learning.studies import label, retrain

CHAPTERS = "Methods,Corpus,Scheme,Guidelines,Annotators,Agreement,Scores,Shares,Versions and seed"


@pytest.fixture
def download(project, owner, client_of):
    def get(**query):
        response = client_of(owner).get(reverse("results:report", args=[project.slug]), query)
        assert response["Content-Disposition"] == 'attachment; filename="town-report.html"'
        return response.getvalue().decode()

    return get


def methods_of(report):
    return html.unescape(re.search(r'class="methods">([^<]*)</p>', report)[1])


def test_a_whole_study_in_one_file(project, download):
    project.guidelines = "Read **twice**. <script>alert(1)</script> ![x](http://example.com/x.png)"
    project.save()
    posts = add_posts(project, debate_texts(14), is_test=False)
    label(project, posts[:12], "Zelda")
    label(project, posts[:9], "Quentin")
    label(project, posts[9:10], "Quentin", shift=1)
    retrain(project)
    report = download()
    assert re.findall(r'class="chapter">(.*?)<', report) == CHAPTERS.split(",")
    assert "<strong>twice</strong>" in report and report.count("<svg") >= 6
    assert not re.search(r'<script|<link|<img|src=|url\(|href="/', report)
    assert "Conversion rules" in report and "I love the bus" not in report
    methods, score = methods_of(report), live_run(project).report.groups["stance"].score
    assert "2 annotators made 22 annotations of 12 posts" in methods
    assert "Cohen’s κ (Cohen, 1960) was 0.80 on stance questions" in methods
    assert (
        f"Its macro-F1 was {100 * score.value:.1f}" in methods and "by cross-validation" in methods
    )
    assert "optimistic" not in methods  # the model was asked for by name
    assert "no adjudicator settled counted as the mean of its answers" in methods
    assert "Hasan, K. S." in report and "Ferreira" not in report
    assert "have no interval" in methods and "prediction-powered" not in methods
    run = live_run(project)
    run.report_json["groups"]["stance"]["choice"]["forced"] = False
    run.save()
    assert "optimistic because cross-validation also chose the model" in methods_of(download())


def test_annotators_have_pseudonyms_unless_names_are_asked_for(project, download):
    add_labels(project, "Zelda", add_posts(project, debate_texts(1))[0], {"stance": "for"})
    project.imports.update(file_name="Zelda.csv")
    assert "Zelda" not in download() and "Annotator 2: <strong>1" in download()
    assert "Zelda: <strong>1" in download(names="real")


def test_an_empty_project_claims_nothing(download):
    report = download()
    assert "No model has been trained yet" in report and "agreement is undefined" in report
    assert "annotator" not in methods_of(report) and "model" not in methods_of(report)


def test_it_is_for_admins(project, client_of):
    reviewer = client_of(make_member(project, "reviewer", Role.REVIEWER))
    assert reviewer.get(reverse("results:report", args=[project.slug])).status_code == 403


def test_it_says_only_what_is_true_of_the_run_that_it_cites(project, download):
    posts = add_posts(project, debate_texts(12), is_test=False)
    label(project, posts, "Zelda")
    label(project, posts, "Quentin")
    retrain(project)
    project.annotators.filter(name="Quentin").update(is_excluded=True)
    project.mark_changed()
    report = download()
    assert "left out of training" not in report and "set aside" not in methods_of(report)
    assert "trained on the work of 1 annotator excluded since" in methods_of(report)
    assert "<dt>Test posts" not in report
    retrain(project)
    assert "1 annotator was left out of training" in methods_of(download())


def test_a_choice_goes_by_its_name_and_a_gate_is_stated(db):
    project = make_project(**CODEBOOK)
    for post, value in zip(add_posts(project, debate_texts(4)), ["yes", "no"] * 2, strict=False):
        for name in ("Zelda", "Quentin"):
            add_labels(project, name, post, {"choice:relevant": value})
    text = b"".join(whole_report(project).response()).decode()
    assert "<h3>“relevant” questions</h3>" in text
    assert "The stance was asked only where “relevant” is yes, and its shares" in methods_of(text)


def test_results_from_an_outdated_run_lead_to_retraining(project, owner, client_of, download):
    posts = add_posts(project, debate_texts(14), is_test=False)
    label(project, posts[:12], "Zelda")
    retrain(project)
    label(project, posts[12:], "Zelda")
    client = client_of(owner)
    assert "Retrain under Scores" in read(client, project, "results")
    for page in (read(client, project, "scores"), download()):
        assert "is out of date" in page and "Retrain under" not in page


def test_a_project_without_topics_hears_nothing_of_the_ilp(db, client_of):
    project = make_project(topics=None)
    posts = add_posts(project, debate_texts(12), is_test=False)
    for post, value in zip(posts, ["for", "against"] * 6, strict=True):
        add_labels(project, "Zelda", post, {"stance": value})
    retrain(project)
    report = b"".join(whole_report(project).response()).decode()
    post = read(client_of(make_member(project, "owner", Role.ADMIN)), project, "post", posts[0].pk)
    assert "macro-F1" in report and "Table 2" not in report and "ILP" not in report + post
    assert system_name(live_run(project).report.groups["stance"].model) in post


def test_it_names_no_file_of_predictions_unless_asked(project, download, tmp_path):
    add_posts(project, debate_texts(2))
    (tmp_path / "zelda.csv").write_text("id,stance\np0,for\np1,against\n")
    call_command("import_predictions", "town", str(tmp_path / "zelda.csv"), "--name", "gpt")
    assert "zelda" not in download() and download(names="real").count("zelda.csv") == 2
