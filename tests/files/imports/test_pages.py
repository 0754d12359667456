import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse
from playwright.sync_api import expect

from annotator.core.jobs.models import UNFINISHED, Job
from annotator.core.jobs.running import run_job
from annotator.corpus.models import Post, Upload
from annotator.files import limits
from annotator.files.imports.tasks import sweep_imports
from annotator.projects.models import Project
from tests.factories import debate_texts, make_project
from tests.files.imports.samples import MTURK, PRODIGY, QUALTRICS, SAMPLES

FILES = "/projects/town/files/"
POSTS = "id,text\n" + "".join(f'{n},"{text}"\n' for n, text in enumerate(debate_texts(4)))


@pytest.fixture
def admin(owner, client_of):
    return client_of(owner)


def upload(client, content, name="posts.csv"):
    return client.post(FILES, {"file": SimpleUploadedFile(name, content.encode())})["Location"]


def choose(client, address, **choices):
    return client.post(address, {"kind": "posts"} | choices, follow=True)


def work():
    while job := Job.objects.filter(status__in=UNFINISHED).order_by("id").first():
        run_job(job.pk)


def test_an_upload_leads_through_its_preview_to_labelling(admin, project):
    address = upload(admin, POSTS)
    assert "I love the bus" in admin.get(address).text
    assert not project.posts.exists()
    assert "No worker is running" in choose(admin, address, start="").text
    work()
    outcome = admin.get(address).text
    assert "Imported 4 posts." in outcome
    assert "Start labelling" in outcome
    assert "posts.csv" in admin.get(FILES).text
    assert not Upload.objects.exists()


def test_a_second_click_on_import_is_no_error_and_no_second_job(admin, project):
    address = upload(admin, POSTS)
    choose(admin, address, start="")
    assert choose(admin, address, start="").status_code == 200
    assert project.jobs.count() == 1


def test_columns_and_values_are_mapped_in_the_preview(admin, project):
    address = upload(admin, "said,side\nShut the road,<b>1</b>\nKeep it open,FAVOR\n")
    assert "no text column" in admin.get(address).text
    columns = {"column:said": "text", "column:side": "stance"}
    page = choose(admin, address, **columns)
    words = [(word.spelling, word.meaning) for word in page.context["preview"].words]
    assert words == [("<b>1</b>", None), ("FAVOR", "for")]
    assert "<b>1" not in page.text
    faults = b"".join(admin.get(f"{address}faults/").streaming_content).decode()
    assert faults.splitlines()[1].startswith("2,side,")
    page = choose(admin, address, **columns, **{"value:stance:<b>1</b>": "against"})
    assert not page.context["preview"].faults
    choose(admin, address, **columns, start="")
    run_job(project.jobs.get().pk)
    answers = project.annotations.order_by("post").values_list("answers__value", flat=True)
    assert list(answers) == ["against", "for"]


def test_a_fault_past_the_preview_comes_back_to_be_mapped(admin, project, monkeypatch):
    monkeypatch.setattr("annotator.files.imports.matching.columns.SAMPLE_ROWS", 1)
    address = upload(admin, "text,stance\nOne,for\nTwo,nay\n")
    choose(admin, address, start="")
    work()
    page = admin.get(address)
    assert "“nay” is not a value of stance" in page.text
    assert 'name="value:stance:nay"' in page.text
    assert not project.posts.exists()
    choose(admin, address, start="", **{"value:stance:nay": "against"})
    run_job(project.jobs.last().pk)
    assert Post.objects.visible(project).count() == 2


def test_reading_a_file_in_another_way_forgets_the_columns_that_it_loses(admin):
    address = upload(admin, "text;a,b\nOne;2,3\n")
    page = choose(admin, address, separator=";", **{"column:text;a": "text"})
    assert [column.name for column in page.context["preview"].columns] == ["text", "a,b"]


def test_a_labels_file_is_known_and_its_annotators_can_be_renamed(admin, project, alice, store):
    store(project, POSTS)
    address = upload(admin, "id,annotator,question,value\n1,7,stance,for\n1,7,mood,calm\n")
    assert admin.get(address).context["source"].kind == "labels"
    choices = {"value:annotator:7": "Alice", "value:question:mood": "ignore"}
    choose(admin, address, kind="labels", start="", **choices)
    run_job(project.jobs.last().pk)
    assert list(alice.annotations.values_list("answers__value", flat=True)) == ["for"]


def test_a_file_that_cannot_be_read_says_why_and_can_be_discarded(admin, project):
    address = upload(admin, "%PDF-1.7")
    assert "a document, not a table" in admin.get(address).text
    admin.post(f"{address}discard/")
    assert not project.imports.exists()


def test_a_file_past_the_size_limit_is_not_kept(admin, project, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    page = admin.post(FILES, {"file": SimpleUploadedFile("a.csv", POSTS.encode())})
    assert "Split it into several files" in page.text
    assert not project.imports.exists()


def test_a_stopped_import_can_be_started_again(admin, project):
    address = upload(admin, POSTS)
    choose(admin, address, start="")
    assert "The import has stopped" in admin.post(f"{address}stop/", follow=True).text
    sweep_imports()
    assert "was interrupted" in admin.get(address).text
    choose(admin, address, start="")
    run_job(project.jobs.last().pk)
    assert Post.objects.visible(project).count() == 4


def test_an_export_is_a_streamed_download(admin, project, store):
    store(project, POSTS)
    response = admin.get(f"{FILES}export/", {"table": "posts", "format": "jsonl"})
    assert response["Content-Disposition"] == 'attachment; filename="town-posts.jsonl"'
    assert b"".join(response.streaming_content).count(b"\n") == 4
    refused = admin.get(f"{FILES}export/", {"table": "predictions", "format": "csv"})
    assert (refused.status_code, "Train a model first" in refused.text) == (400, True)


def test_a_downloaded_archive_is_restored_as_a_new_project(admin, project, store):
    store(project, POSTS)
    Job.objects.all().delete()
    content = b"".join(admin.get(f"{FILES}archive/").streaming_content)
    response = admin.post("/projects/restore/", {"file": SimpleUploadedFile("a.zip", content)})
    work()
    assert "Restored “Town centre” with 4 posts" in admin.get(response["Location"]).text
    assert Project.objects.get(slug="town-2").annotators.get().user.username == "owner"


def test_a_file_that_is_no_archive_makes_no_project(admin):
    page = admin.post("/projects/restore/", {"file": SimpleUploadedFile("a.zip", POSTS.encode())})
    assert "not a Stanceloop archive" in page.text
    assert Project.objects.count() == 1


def test_only_a_projects_admins_reach_its_files(admin, project, reviewer, outsider, client_of):
    address = upload(admin, POSTS)
    pages = [FILES, f"{FILES}export/", f"{FILES}archive/", address, f"{address}faults/"]
    for person, status in ((reviewer, 403), (outsider, 404)):
        client = client_of(person)
        assert {client.get(page).status_code for page in pages} == {status}
        forms = [FILES, address, f"{address}stop/", f"{address}discard/"]
        assert {client.post(form).status_code for form in forms} == {status}
        assert client.get("/projects/restore/").status_code == 403
    others = make_project("other").imports.create(kind="posts", file_name="a.csv")
    assert admin.get(reverse("files:import", args=["town", others.pk])).status_code == 404


def test_the_preview_follows_each_choice_in_a_browser(owner, page_of, save):
    page = page_of(owner)
    page.goto(FILES)
    page.get_by_label("File", exact=True).set_input_files(save("said;side\nShut it;aye\n;aye\n"))
    page.get_by_role("button", name="Upload").click()
    start = page.get_by_role("button", name="Import")
    expect(start).to_be_disabled()
    page.get_by_label("said").select_option("text")
    expect(page.get_by_role("alert")).to_contain_text("Row 3: the text is empty")
    page.get_by_label("Leave out rows with no text").check()
    expect(start).to_be_enabled()
    page.get_by_label("side").select_option("stance")
    page.get_by_label("aye").select_option("for")
    expect(page.locator(".answer.is-for")).to_be_visible()
    start.click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    run_job(owner.project.jobs.get().pk)
    expect(page.get_by_text("Imported 1 post and 1 answer.")).to_be_visible()


def test_repeated_and_unknown_ids_show_with_the_other_faults(admin, project, store):
    found = admin.get(upload(admin, "id,text,stance\n1,a,\n1,b,\n2,c,nay\n")).context["preview"]
    assert [fault.row for fault in found.faults] == [3, 4]
    store(project, POSTS)
    assert "no post with the id “9”" in admin.get(upload(admin, "id,coder,stance\n9,a,for\n")).text


@pytest.mark.parametrize(
    "content", ["nr,said\n1,It is on\n", "id,text\n1,\n", "target,text,stance\na,b,for\nc,d,for\n"]
)
def test_only_a_command_names_a_flag(admin, project, save, content):
    address = upload(admin, content)
    assert not re.search(r"--[a-z]", admin.get(address).text)
    choose(admin, address, start="")
    work()
    assert not re.search(r"--[a-z]", project.imports.get().message)
    with pytest.raises(CommandError, match=r"--(column said=text|skip-empty|where target=a)"):
        call_command("import_posts", "town", save(content))


def test_the_files_page_says_which_exports_are_empty_or_guarded(admin, project, store):
    store(project, "text,stance\n-5,for\n")
    page = admin.get(FILES).text
    assert (page.count("It is empty."), "apostrophe" in page) == (1, False)
    store(project, "text\n@ann yes\n")
    assert "apostrophe" in admin.get(FILES).text


def upload_in(page, path):
    page.goto(FILES)
    page.get_by_label("File", exact=True).set_input_files(path)
    page.get_by_role("button", name="Upload").click()


def test_the_preview_names_each_source_in_a_browser(owner, page_of, save):
    page = page_of(owner)
    files = [(each.source, each.name, each.content) for each in SAMPLES.values()]
    files += [("Qualtrics", "a.csv", QUALTRICS), ("Mechanical Turk", "a.csv", MTURK)]
    for source, name, content in [*files, ("Prodigy", "a.jsonl", PRODIGY)]:
        upload_in(page, save(content, name))
        expect(page.locator(".lead")).to_contain_text(source)
        expect(page.get_by_role("button", name="Import")).to_be_enabled()


def test_enter_only_updates_the_preview_and_an_import_is_undone_in_a_browser(owner, page_of, save):
    page, project = page_of(owner), owner.project
    upload_in(page, save("id,text,lang,coder1,coder2\n1,One,en,for,for\n2,Eins,de,for,for\n"))
    name, rows = page.get_by_label("coder1", exact=True).last, page.get_by_label("The first rows")
    name.fill("Zed")
    name.press("Enter")
    expect(rows).to_contain_text("Zed")
    assert not project.jobs.exists()
    name.fill("")
    page.get_by_text("Import only a part").click()
    page.get_by_label("Only rows where").select_option("lang")
    page.get_by_label("Value", exact=True).fill("en")
    page.get_by_label("simple random sample").check()
    expect(page.get_by_text("A filter kept 1 of 2 rows")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    run_job(project.jobs.get().pk)
    expect(page.get_by_text("Imported 1 post and 2 answers.")).to_be_visible()
    assert project.imports.get().is_random
    assert not project.annotators.filter(name="Zed").exists()
    page.get_by_role("link", name="Undo this import").click()
    expect(page.get_by_text("removes 1 post and 2 answers")).to_be_visible()
    page.get_by_role("button", name="Undo the import").dblclick()
    expect(page.get_by_text("Undone: removed 1 post")).to_be_visible()
    assert not Post.objects.visible(project).exists()


def test_the_import_is_what_the_preview_showed_in_a_browser(owner, page_of, save):
    page, project = page_of(owner), owner.project
    upload_in(page, save("nr,said,lang,stance\n1,One,en,for\n2,Eins,de,for\n"))
    start = page.get_by_role("button", name="Import")
    page.get_by_label("said").select_option("text")
    expect(start).to_be_enabled()
    page.get_by_text("Import only a part").click()
    page.get_by_label("Only rows where").select_option("lang")
    page.get_by_label("Value", exact=True).fill("en")
    page.get_by_label("Header row", exact=True).fill("1")
    page.get_by_label("Whose labels are these?").fill("Zed")
    start.click()
    expect(page.get_by_text("press Import again")).to_be_visible()
    expect(page.get_by_text("A filter kept 1 of 2 rows")).to_be_visible()
    assert not project.jobs.exists()
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    other_tab.get_by_label("There is no header row").check()
    expect(other_tab.get_by_label("column 1")).to_be_visible()
    start.click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    run_job(project.jobs.get().pk)
    assert project.posts.get().text == "One"
    assert project.annotations.get().annotator.name == "Zed"


def test_the_preview_of_a_paged_export_places_each_post_and_offers_no_separator(admin):
    page = admin.get(upload(admin, SAMPLES["twarc"].content, "a.jsonl")).text
    assert re.findall(r'<tr>\s*<td class="nowrap">(.*?)<', page) == ["1, post 1", "1, post 2"]
    table = admin.get(upload(admin, POSTS)).text
    for field in ("separator", "header_row", "no_header"):
        assert f'name="{field}"' in table and f'name="{field}"' not in page


def test_the_preview_asks_who_wrote_each_post(admin, project):
    assert "Who wrote each post?" in admin.get(upload(admin, POSTS)).text
    address = upload(admin, "text,handle,user_id,wer\nHi there,ann,7,Anna\n")

    def author(**choices):
        return choose(admin, address, **choices).context["preview"].entries[0].author

    assert author() == "ann"
    assert author(author="author:wer") == "Anna"
    assert author(author="author:user_id", **{"column:wer": "author"}) == "7"
    assert author(author="keep:handle") == ""
    assert author(author="keep:wer", **{"column:wer": "author", "column:handle": ""}) == ""
