from moviesite.conversation.replies import add_reply
from moviesite.ratings.models import FilmList, Review
from tests.imports.members.results import letterboxd_list


def test_undoing_an_import_leaves_a_review_that_has_replies(bring, undo, mei, omar):
    job = bring("Heat,1995,6,2020-01-01,Loud", "Up,2009,8,2020-01-01,Sad")
    add_reply(omar, Review.objects.get(text="Loud"), "Very")

    undo(job)

    assert Review.objects.values_list("text", "replies__text").get() == ("Loud", "Very")
    assert (mei.marks.count(), job.result["kept"]) == (1, 1)


def test_undoing_an_import_leaves_a_list_that_has_replies(bring, undo, mei):
    job = bring(letterboxd_list("Fargo"))
    add_reply(mei, FilmList.objects.get(), "More to come")

    undo(job)

    assert FilmList.objects.get().replies.count() == 1
