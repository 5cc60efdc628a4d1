import pytest
from playwright.sync_api import expect

from moviesite.imports import tasks
from moviesite.imports.members import requests
from tests.imports.histories.samples import SAMPLES, expected, expected_in_site
from tests.imports.members.results import marks_as_in_samples, two_emmas

ONE_OF_EACH_FAMILY = [
    "douban-doufen.xlsx",
    "db-movie-20240315.csv",
    "letterboxd-export.zip",
    "imdb-2018-cp1252.csv",
    "trakt-export.zip",
    "neodb-export.zip",
    "movielens-ratings.csv",
    "sheet-chinese.xlsx",
]
DROP = """([text, copies]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text.repeat(copies)], "dropped.csv"));
    document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(autouse=True)
def _no_retraining(monkeypatch):
    monkeypatch.setattr(tasks, "queue_precompute", lambda: None)


def submit(page, path=None):
    if path:
        page.get_by_label("Drop your file here").set_input_files(path)
    page.get_by_role("button", name="Preview").click()


def confirm(page):
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("link", name="See my suggestions")).to_be_visible()


@pytest.mark.parametrize("name", ONE_OF_EACH_FAMILY)
def test_a_sample_gives_its_expected_result(visit, mei, name):
    marks, (titles, skipped, failed) = expected(name)[0], expected_in_site(name)
    page = visit("/settings/import/", mei)

    submit(page, SAMPLES / name)
    if name == "neodb-export.zip":
        page.get_by_role("radio", name="Import everything as private").check()
    elif name == "db-movie-20240315.csv":
        page.get_by_role("radio", name="Import everything as public").check()
    expect(page.locator(".outcomes :is(.skipped, .failed) dd")).to_have_text([str(skipped), str(failed)])
    assert not mei.marks.exists()
    confirm(page)

    expect(page.locator(".outcomes :is(.added, .skipped, .failed) dd")).to_have_text(
        [str(titles), str(skipped), str(failed)]
    )
    assert marks_as_in_samples(mei) == marks


def test_this_sites_export_can_be_imported(visit, run, mei, omar):
    run("import_data", SAMPLES / "douban-doufen.xlsx", "--member", "omar")
    export = run("export_data", "--member", "omar", "--format", "json").out
    page = visit("/settings/import/", mei)

    submit(page, {"name": "omar.json", "mimeType": "application/json", "buffer": export.encode()})
    confirm(page)

    expect(page.locator(".outcomes .added dd")).to_have_text(str(expected_in_site("douban-doufen.xlsx")[0]))
    assert marks_as_in_samples(mei) == expected("douban-doufen.xlsx")[0]


def test_a_dropped_file_is_asked_about_imported_and_undone_on_a_phone(visit, check_page, mei, monkeypatch):
    _first, second = two_emmas()
    page = visit("/settings/import/", mei, phone=True)
    page.evaluate(DROP, ["x", 33 * 2**20])
    expect(page.get_by_role("alert")).to_have_text("The file is larger than 32 MB.")
    page.evaluate(DROP, ["Title,Year,Rating\nEmma,1996,8\nHeat,1995,x\nUp,2009,6\n", 1])
    submit(page)
    expect(page.get_by_role("heading", name="What are your ratings out of?")).to_be_visible()
    check_page(page)

    with monkeypatch.context() as patch:
        patch.setattr(requests, "queue", lambda job: None)
        page.get_by_role("button", name="Out of 10").click()
        expect(page.get_by_role("progressbar", name="Waiting for its turn")).to_be_visible()
    tasks.resume_imports()

    expect(page.locator("#to-check li")).to_contain_text("“x” is not a rating.")
    check_page(page)
    confirm(page)
    expect(page.get_by_role("group", name="Which film is “Emma (1996)”?")).to_be_visible()
    check_page(page)
    page.get_by_role("button", name="This one").last.click()
    expect(page.locator(".left-out li")).to_contain_text("“x” is not a rating.")
    assert mei.marks.get(film=second).score == 8

    page.get_by_role("link", name="Your imports").click()
    expect(page.locator(".past-imports")).to_contain_text("2 added, 0 updated")
    check_page(page)
    page.get_by_role("link", name="Undo dropped.csv").click()
    page.get_by_role("button", name="Undo this import").click()
    expect(page.get_by_text("This import has been undone.")).to_be_visible()
    assert not mei.marks.exists()


def test_an_older_tab_imports_neither_twice_nor_what_it_did_not_show(visit, mei):
    page = visit("/settings/import/", mei)
    submit(page, {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"Title,Rating\nHeat,4\n"})
    page.get_by_role("button", name="Out of 5").click()
    expect(page.locator("#first-rows").get_by_role("img", name="4 stars")).to_be_visible()
    older, oldest = visit(page.url, mei), visit(page.url, mei)

    page.get_by_label("Ratings", exact=True).select_option("10")
    page.get_by_role("button", name="Read it again").click()
    expect(page.locator("#first-rows").get_by_role("img", name="2 stars")).to_be_visible()
    older.get_by_role("button", name="Import", exact=True).click()
    expect(older.get_by_text("The choices have changed")).to_be_visible()
    assert not mei.marks.exists()
    confirm(older)
    confirm(oldest)

    expect(oldest.locator(".outcomes .added dd")).to_have_text("1")
    assert mei.marks.get().score == 8
