from moviesite.ratings.records import tags_of, viewings_of
from tests.imports.files import whole_database


def test_a_tables_repeated_rows_keep_their_tags_and_viewings(run, mei, tmp_path):
    path = tmp_path / "club.csv"
    path.write_text("member,title,date,tags\nmei,Heat,2020-01-01,crime;LA\nmei,Heat,2021-01-01,la\n")

    run("import_data", path)

    mark = mei.marks.get()
    assert (tags_of(mark), [date.year for date in viewings_of(mark)]) == (["crime", "LA"], [2020, 2021])
    before = whole_database()
    run("import_data", path)
    assert whole_database() == before
