from django.urls import path

from moviesite.pages.views import film, marks, records, reviews

urlpatterns = [
    path("films/<int:film_id>/", film.film, name="film"),
    path("films/<int:film_id>/mark/", marks.mark, name="mark"),
    path("films/<int:film_id>/edit/", records.edit_mark, name="edit_mark"),
    path("films/<int:film_id>/remove/", records.remove_mark, name="remove_mark"),
    path("films/<int:film_id>/reviews/", reviews.reviews, name="reviews"),
    path("reviews/<int:review_id>/vote/", reviews.vote_on, name="vote"),
]
