from playwright.sync_api import expect

from annotator.crowd.participants import work_records
from annotator.crowd.studies import configure_study
from tests.crowd.conftest import Visitor, add_known

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}


def test_a_participants_whole_path_on_a_phone(
    live_server, new_page, page_of, project, owner, study
):
    add_known(owner, "practice", 1)
    add_known(owner, "check", 2)
    configure_study(owner, pass_mark=1, return_url=f"{live_server.url}/sign-in/?cc={{code}}")
    page, link = new_page(live_server.url, **PHONE), f"/join/{study.token}/?PROLIFIC_PID=5f3a9c"

    def answer():
        page.locator("#questions:not(.settling) .choice.is-for").tap()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.locator("#save").tap()

    page.goto(link)
    page.get_by_role("button", name="I agree to take part").tap()
    page.get_by_role("button", name="Start the practice").tap()
    expect(page.locator("#quota-words")).to_have_text("Practice: 0 of 1 done")
    answer()
    expect(page.locator("#feedback")).to_contain_text("It says ban.")
    expect(page.locator("#feedback")).to_contain_text("That was the last practice post.")
    page.get_by_role("button", name="Go on").tap()
    for done in range(4):
        if done == 2:
            closed, page = page, page.context.new_page()
            expect(closed.locator("#quota-words")).to_have_text("2 of 4 done")
            closed.close()
            page.goto(link)
        expect(page.locator("#quota-words")).to_have_text(f"{done} of 4 done")
        answer()
    expect(page.locator("#code")).to_have_text("DONE1")
    page.wait_for_url("**/sign-in/?cc=DONE1")
    [record] = work_records(project)
    assert (record.posts, project.annotations.count()) == (4, 4 - record.checks)

    admin = page_of(owner)
    admin.goto("/projects/town/crowd/")
    expect(admin.locator("#approved")).to_have_value("5f3a9c")
    expect(admin.locator("#link")).to_contain_text("PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID=")


def test_an_admin_reviews_work_that_was_set_aside(page_of, project, owner, study):
    add_known(owner, "check", 6)
    configure_study(owner, quota=10)
    Visitor(study, "ann").start().label("against")
    admin = page_of(owner)
    admin.goto("/projects/town/")
    admin.get_by_role("link", name="Review it").click()
    expect(admin.locator("tbody")).to_contain_text("set aside")
    expect(admin.locator("#approved")).to_have_value("ann")
    admin.get_by_role("button", name="Count the work of Participant 1").click()
    expect(admin.locator("tbody")).not_to_contain_text("set aside")
    configure_study(owner, max_participants=1)
    admin.goto(Visitor(study, "bo").link)
    expect(admin.locator("#code")).to_have_text("NOPE1")
