"""Privacy, time zones, long reviews and misplaced cells in the files of Douban's tools, NeoDB and Trakt."""

import json

import pytest
from django.core.management import CommandError

from moviesite.core.errors import InputError
from moviesite.imports.histories.rows import Privacy
from tests.imports.files import zipped
from tests.imports.histories.samples import sample, workbook

LINK = "https://movie.douban.com/subject/%d/"
MARKS = "title,info,links,timestamp,status,rating,comment,tags\n"
DOUFEN = ["标题", "简介", "豆瓣评分", "链接", "创建时间", "我的评分", "标签", "评论"]
REVIEWS = ["标题", "评论对象", "链接", "创建时间", "我的评分", "类型", "内容"]
DOUMARK = "title,intro,poster,pubdate,url,rating,genres,star,comment,tags,star_time,card"
HEAT = {"title": "Heat", "year": 1995, "ids": {"trakt": 1}}


def marked(title, number, *more, card=""):
    return [title, card, "", LINK % number, "2020-01-01 10:00:00", 4, "", "短评", *more]


def reviewed(title, body="正文", *more):
    return ["题目", f"《{title}》", "https://movie.douban.com/review/9/", "2021-05-05 10:00:00", 2, "影评", body, *more]


def texts(row):
    return [review.text for review in row.mark.reviews]


def names(labels):
    return [next(filter(None, label)) for label in labels]


@pytest.mark.parametrize(("flags", "private"), [([], True), (["--private"], True), (["--public"], False)])
def test_the_command_keeps_neodbs_marks_private_unless_told(run, mei, tmp_path, flags, private):
    (tmp_path / "marks.csv").write_text(MARKS + "Heat,,,2023-04-01T23:00:00+00:00,complete,8,Long,\n")
    mei.time_zone = "Asia/Shanghai"
    mei.save()

    report = run("import_data", tmp_path / "marks.csv", "--member", "mei", *flags).err

    mark = mei.marks.get()
    assert (mark.private, str(mark.date), "--public" in report) == (private, "2023-04-02", not flags)


def test_public_needs_a_member(run, db, tmp_path):
    with pytest.raises(CommandError, match="--public goes with --member"):
        run("import_data", tmp_path, "--public")


@pytest.mark.parametrize(
    ("name", "is_unknown"),
    [
        ("neodb-export.zip", True),
        ("db-movie-20240315.csv", True),
        ("db-movie-wishlist-20240315.csv", True),
        ("douban-doufen.xlsx", False),
        ("trakt-export.zip", False),
    ],
)
def test_a_history_tells_whether_its_privacy_is_unknown(read, name, is_unknown):
    assert read(sample(name), name).is_privacy_unknown == is_unknown


@pytest.mark.parametrize(
    ("time", "zone", "date"),
    [
        ("2024-03-07T19:37:27.000Z", "Asia/Shanghai", "2024-03-08"),
        ("2024-03-07T03:00:00.000Z", "America/New_York", "2024-03-06"),
        ("2024-07-07T04:30:00.000Z", "America/New_York", "2024-07-07"),
        ("2024-03-07T01:00:00+08:00", "Europe/London", "2024-03-06"),
        ("2024-03-07T23:00:00", "Asia/Shanghai", "2024-03-07"),
        ("2024-03-07T19:37:27.000Z", "", "2024-03-08"),
    ],
)
def test_a_time_that_states_its_zone_falls_on_the_members_day(read, settings, time, zone, date):
    settings.TIME_ZONE = "Asia/Tokyo"
    content = json.dumps([{"watched_at": time, "movie": HEAT}])

    mark = read(content, zone=zone).rows[0].mark

    assert list(map(str, mark.viewings)) == [date]
    assert mark.moment == read(content, zone="UTC").rows[0].mark.moment


@pytest.mark.parametrize("header", [DOUMARK, f"{DOUMARK},", f"id,{DOUMARK}"])
def test_doumark_rows_are_read_with_or_without_their_ids(read, header):
    history = read(f"{header}\n1291,站台,,,,{LINK % 1291},8.1,,0,,,2024-02-09,2000\n2046,,,,{LINK % 7},7,,4,,,,2004\n")

    assert [(row.film.names, row.film.year, row.mark.score) for row in history.rows] == [
        (["站台"], 2000, None),
        (["2046"], 2004, 8),
    ]


def test_a_row_whose_link_is_in_another_column_fails(read):
    history = read(f"片名,个人评分,打分日期,影片链接,备注\n站台,4,,{LINK % 1},\n12,小武,3,2020-01-01,{LINK % 2}\n")

    assert [row.film.names for row in history.rows] == [["站台"]]
    assert "another column" in history.failed[0].reason


def test_a_column_of_numbers_is_not_taken_for_titles(read):
    assert len(read("Title,Year\n300,2006\n2046,2004\n1917,2019\n").rows) == 3
    for numbers in (range(1, 40), [1292365, 1292434]):
        with pytest.raises(InputError, match="does not fit its cells"):
            read("Title,Notes\n" + "".join(f"{number},Heat\n" for number in numbers))


def test_doubans_long_reviews_join_their_marks(read):
    marks = [[*DOUFEN, "可见性"], marked("站台", 1, "private")]
    html = "<div id='content'><p>一 &amp; <b>二</b></p><p>三<img src='a.jpg'></p></div>"
    reviews = [REVIEWS, reviewed("站台", html), reviewed("小武", "a <Heat> b"), reviewed("未知电影")]

    history = read(workbook({"看过": marks, "影评": reviews}))

    joined, alone = history.rows
    assert texts(joined) == ["短评", "题目\n\n一 & 二\n三"]
    assert (joined.mark.score, str(joined.mark.date)) == (8, "2020-01-01")
    assert all(review.private for review in joined.mark.reviews)
    assert (alone.film.names, alone.mark.score, texts(alone)) == (["小武"], 4, ["题目\n\na <Heat> b"])
    assert "小武" in history.notes[0]
    assert len(history.failed) == 1


def test_a_review_of_one_of_two_namesakes_is_given_to_neither(run, mei, tmp_path):
    marks = [DOUFEN, marked("小城之春", 1, card="1948"), marked("小城之春", 2, card="2002")]
    (tmp_path / "a.xlsx").write_bytes(workbook({"看过": marks, "影评": [REVIEWS, reviewed("小城之春")]}))

    report = run("import_data", tmp_path / "a.xlsx", "--member", "mei").err

    assert " 1 ambiguous" in report
    assert mei.marks.count() == 2


@pytest.mark.parametrize("year", ["1995", ""])
def test_neodbs_workbook_has_names_with_commas_and_reviews_with_links(read, year):
    card = f"{year} / United States / crime,drama / Michael Mann,/person/4aB / Al Pacino,Robert De Niro"
    page = "https://n.example/movie/a"
    marks = [
        [*DOUFEN, "NeoDB链接", "其它ID"],
        marked("Heat", 1, page, "", card=card),
        marked("Heat", 2, page + "b", ""),
    ]
    reviews = [[*REVIEWS, "评论对象原始链接", "评论对象NeoDB链接"], reviewed("Heat", "正文", LINK % 1, page)]

    history = read(workbook({"看过": marks, "影评": reviews}))

    film = history.rows[0].film
    assert list(map(names, (film.countries, film.genres, film.directors, film.cast))) == [
        ["United States"],
        ["Crime", "Drama"],
        ["Michael Mann"],
        ["Al Pacino", "Robert De Niro"],
    ]
    assert list(map(texts, history.rows)) == [["短评", "题目\n\n正文"], ["短评"]]
    assert (history.format, [row.mark.private for row in history.rows]) == ("NeoDB", [True, True])


@pytest.mark.parametrize(("privacy", "private"), [(None, True), (Privacy.PUBLIC, False)])
def test_neodbs_zip_brings_its_reviews(read, privacy, private):
    film = "Heat,imdb:tt0113277 director:/person/4aB/Michael Mann//person/9z,"
    files = {
        "movie_mark.csv": f"{MARKS}{film},2023-04-01T12:00:00+00:00,complete,8,,\n",
        "movie_review.csv": f"title,info,links,timestamp,title,content\n{film},2024-01-01,Diner,Two men\n",
    }

    (row,) = read(zipped(files), privacy=privacy).rows

    assert (names(row.film.directors), str(row.mark.date)) == (["Michael Mann"], "2023-04-01")
    assert [(review.text, review.private) for review in row.mark.reviews] == [("Diner\n\nTwo men", private)]


@pytest.mark.parametrize("wrap", [lambda data: data, lambda data: {"data": data}, lambda data: [{"data": data}]])
def test_neodbs_json_says_what_was_private(read, wrap):
    def entry(number, shelf="complete", visibility=0, category="movie"):
        item = {"category": category, "title": f"片{number}", "external_resources": [{"url": LINK % number}]}
        return {"shelf_type": shelf, "visibility": visibility, "item": item, "rating_grade": 7, "tags": ["雨"]}

    entries = [entry(1), entry(2, "wishlist", 1), entry(3, visibility=2, category="tv")]
    entries += [entry(4, "progress"), entry(5, category="book")]

    history = read(json.dumps(wrap(entries)), privacy=Privacy.PUBLIC)

    assert [(row.film.kind, row.mark.status, row.mark.score, row.mark.private) for row in history.rows] == [
        ("film", "watched", 7, False),
        ("film", "wish", None, True),
        ("series", "watched", 7, True),
    ]
    assert (history.rows[0].film.ids, history.rows[0].mark.tags) == ((("douban", "1"),), ("雨",))
    assert (len(history.skipped), history.is_privacy_unknown) == (2, False)


def test_trakt_brings_its_comments_and_lists(read):
    ran = {"title": "Ran", "year": 1985, "ids": {"trakt": 2}}
    comment = {"comment": "He [spoiler]dies[/spoiler].", "parent_id": 0, "created_at": "2024-05-01T12:00:00.000Z"}
    files = {
        "ratings-movies.json": [{"rated_at": "2024-03-07T12:00:00.000Z", "rating": 9, "movie": HEAT}],
        "comments-movies.json": [{"movie": HEAT, "comment": one} for one in (comment, comment | {"parent_id": 5})],
        "lists-lists.json": [{"name": "Long ones", "description": "Three hours", "ids": {"trakt": 42}}],
        "lists-list-42-long-ones-10.json": [{"listed_at": "2024-01-01T12:00:00.000Z", "movie": HEAT}],
        "lists-list-42-long-ones-2.json": [{"listed_at": "2024-01-01T12:00:00.000Z", "movie": ran, "notes": "Lear"}],
    }

    history = read(zipped({path: json.dumps(entries) for path, entries in files.items()}))

    (row,), (film_list,) = history.rows, history.lists
    assert (row.mark.score, str(row.mark.date), row.mark.wish_again) == (9, "2024-03-07", False)
    assert [(review.text, review.spoiler) for review in row.mark.reviews] == [("He dies.", True)]
    assert "reply" in history.skipped[0].reason
    assert (film_list.name, film_list.description, film_list.private) == ("Long ones", "Three hours", True)
    assert [(one.film.names, one.note) for one in film_list.films] == [(["Ran"], "Lear"), (["Heat"], "")]


def test_one_list_from_trakt_is_not_taken_for_wishes(read):
    history = read(json.dumps([{"listed_at": "2024-01-01T12:00:00Z", "movie": HEAT}]), "lists-list-4-best.json")

    assert (history.rows, len(history.lists[0].films)) == ([], 1)


def test_a_members_own_sheet_of_reviews_is_named_as_unread(read):
    history = read(workbook({"看过": [["片名"], ["站台"]], "影评": [["随笔"], ["很好"]]}))

    assert len(history.rows) == 1
    assert "“影评” was not read" in history.notes[0]


def test_a_review_that_may_be_of_a_private_mark_is_private(read):
    marks = [[*DOUFEN, "可见性"], marked("小城之春", 1, "private"), marked("小城之春", 2, "public")]

    history = read(workbook({"看过": marks, "影评": [REVIEWS, reviewed("小城之春")]}))

    assert [row.mark.private for row in history.rows] == [True, False, True]
