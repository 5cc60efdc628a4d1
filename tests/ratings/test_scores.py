from moviesite.accounts.models import Member
from moviesite.ratings.models import FilmScore, GenreScore
from moviesite.ratings.scores import score_box
from moviesite.ratings.services import rate_film, remove_mark, set_privacy


def rate_by_many(film, scores):
    members = [Member.objects.create_user(f"rater{film.pk}_{number}") for number in range(len(scores))]
    for member, score in zip(members, scores, strict=True):
        rate_film(member, film, score=score)
    return members


def test_the_score_box_has_the_mean_and_bars_scaled_to_the_longest(film):
    rate_by_many(film, [10, 9, 8, 1])
    box = score_box(film)
    assert (box.score.count, box.score.mean) == (4, 7)
    assert [(bar.stars, bar.percent, bar.length) for bar in box.bars] == [
        (5, 50, 100),
        (4, 25, 50),
        (3, 0, 0),
        (2, 0, 0),
        (1, 25, 50),
    ]


def test_two_ratings_are_too_few_for_a_score(film):
    rate_by_many(film, [10, 10])
    assert score_box(film).bars == []


def test_the_score_follows_marks_that_are_hidden_removed_or_deleted_with_their_member(film):
    hides, removes, leaves, also_leaves, _stays = rate_by_many(film, [1, 2, 3, 4, 10])
    set_privacy(hides, film, private=True)
    remove_mark(removes, film)
    leaves.delete()
    assert FilmScore.objects.get().mean == 7
    Member.objects.filter(pk=also_leaves.pk).delete()
    assert FilmScore.objects.get().mean == 10


def test_a_film_is_compared_with_its_genre(club):
    best = max(club.crime, key=lambda film: film.site_score.mean)
    [(percent, genre)] = score_box(best).better_than
    assert (percent, genre.name_en) == (95, "Crime")


def test_a_film_is_not_compared_within_a_format(club):
    best = max(club.crime, key=lambda film: film.site_score.mean)
    best.genres.update(name_en="IMAX")

    assert score_box(best).better_than == []


def test_a_film_that_gains_its_genre_from_a_table_is_compared_with_it(club, film, run, tmp_path):
    rate_by_many(film, [10, 10, 10])
    (tmp_path / "films.csv").write_text("title,year,genres\nIn the Mood for Love,2000,Crime\n")
    run("import_data", tmp_path / "films.csv")
    assert GenreScore.objects.get(film=film).mean == 10
