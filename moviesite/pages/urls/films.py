from django.urls import path

from moviesite.pages.views import film, marks

urlpatterns = [
    path("films/<int:film_id>/", film.film, name="film"),
    path("films/<int:film_id>/mark/", marks.mark, name="mark"),
]
