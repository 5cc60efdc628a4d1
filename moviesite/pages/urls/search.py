from django.urls import path

from moviesite.pages.views import add_film, search

urlpatterns = [
    path("search/", search.search, name="search"),
    path("search/suggestions/", search.suggest, name="search_suggestions"),
    path("films/add/", add_film.add_film, name="add_film"),
]
