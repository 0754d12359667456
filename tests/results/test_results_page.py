import pytest

from tests.factories import make_project
from tests.learning.corpora import label_from_file, store_posts
from tests.learning.reading import address, bar_links, listed, read, words

CELLS = {
    "2024": ["<North>", "South & East", "<north>", "South & East"] * 24 + ["Isle"] * 4,
    "posted": ["2025-01-15T10:00:00Z", "2025-02-15 09:00", "15 March 2025", "", "soon"],
    "day": ["01/02/2025", "03/02/2025"],
}


@pytest.fixture
def survey(db):
    """Of 200 posts, the test posts are labelled: the even ones are for."""
    project = make_project(topics=None, test_share=0.5)
    posts = store_posts(project, 200, CELLS)
    label_from_file(project, [post for post in posts[::2] if post.is_test], "for")
    label_from_file(project, [post for post in posts[1::2] if post.is_test], "against")
    return project


def sampled(project, keep):
    return [
        post.key for n, post in enumerate(project.posts.order_by("id")) if post.is_test and keep(n)
    ]


def test_it_opens_with_the_share_and_each_bar_leads_to_its_posts(survey, admin_of):
    client, everyone = admin_of(survey), sampled(survey, lambda n: True)
    against = sampled(survey, lambda n: n % 2)
    response = client.get(address(survey, "results"))
    share = max(len(against), len(everyone) - len(against)) / len(everyone)
    assert f"About {share:.0%} of the 200 posts are" in words(response)
    assert f"n = {len(everyone)})" in words(response)
    assert listed(client.get(bar_links(response)[1])) == against[:25]


@pytest.mark.races
def test_a_split_by_a_column_says_which_groups_are_too_thin(survey, admin_of):
    client = admin_of(survey)
    response = client.get(address(survey, "split"), {"column": "2024"})
    rows = response.context["split"].table.rows
    assert [(row.name, row.first.posts, row.first.low is None) for row in rows] == [
        ("<North>", 96, False),
        ("South & East", 96, False),
        ("Isle", 8, True),
    ]
    assert "1 of these groups has under 10" in words(response) and "<North>" not in response.text
    assert "0% in “South & East” to 100% in “<North>”." in words(response)
    south = sampled(survey, lambda n: n % 2 and n % 100 < 96)
    assert listed(client.get(rows[1].cells[1].link)) == south[:25]


def test_dates_are_split_over_time(survey, admin_of):
    client = admin_of(survey)
    response = client.get(address(survey, "split"), {"column": "posted", "period": "month"})
    rows = response.context["split"].table.rows
    assert [row.name for row in rows] == ["Jan 2025", "Feb 2025", "Mar 2025", "(no date)"]
    assert "such as “soon”" in words(response) and 'class="ci"' in response.text
    assert listed(client.get(bar_links(response)[0])) == sampled(survey, lambda n: n % 10 == 0)


def test_it_asks_whether_the_day_comes_first(survey, admin_of):
    client = admin_of(survey)
    assert "the day or the month could come first" in read(client, survey, "split", column="day")
    assert "3 Feb 2025" in read(client, survey, "split", column="day", dates="day")
    assert "2 Mar 2025" in read(client, survey, "split", column="day", dates="month")


def test_an_unknown_column_is_refused(survey, admin_of):
    assert "Select a valid choice" in read(admin_of(survey), survey, "split", column="x')--")


def test_without_a_random_sample_it_says_why_there_is_no_interval(trained, admin_of):
    page = read(admin_of(trained), trained, "results")
    assert "At a guess" in page and "An interval needs a random sample" in page


def test_topics_are_given_by_side_and_lead_to_their_posts(trained, admin_of):
    client = admin_of(trained)
    response = client.get(address(trained, "topic_results"), {"q": "TAX"})
    [topic] = response.context["topics"].rows
    pro, contra = topic.sides
    assert (topic.overall.first.posts, pro.first.posts, contra.first.posts) == (41, 20, 21)
    assert pro.first.share > 0.9 > 0.1 > contra.first.share
    assert len(listed(client.get(contra.cells[1].link))) == 21
    assert listed(client.get(contra.cells[0].link)) == []
    split = client.get(
        address(trained, "split"), {"column": "forum", "topic": "tax", "side": "for"}
    )
    assert split.context["split"].table.rows[0].first.posts == pro.first.posts
