from django.urls import path

from moviesite.pages.views import (
    comparison,
    film,
    film_list,
    first_visit,
    home,
    marks,
    member,
    relations,
    settings,
    suggestions,
    together,
)

urlpatterns = [
    path("", home.home, name="home"),
    path("for-you/", suggestions.films_for_you, name="films_for_you"),
    path("people/", suggestions.people_for_you, name="people_for_you"),
    path("welcome/", first_visit.first_visit, name="first_visit"),
    path("together/", together.together, name="together"),
    path("films/", film_list.film_list, name="films"),
    path("search/", film_list.search, name="search"),
    path("films/<int:film_id>/", film.film, name="film"),
    path("films/<int:film_id>/mark/", marks.mark, name="mark"),
    path("members/<str:username>/", member.member, name="member"),
    path("members/<str:username>/compare/", comparison.compare, name="compare"),
    path("members/<str:username>/relation/", relations.relate, name="relate"),
    path("settings/", settings.settings_page, name="settings"),
    path("language/", settings.switch_language, name="switch_language"),
]
