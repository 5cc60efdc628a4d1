from django.urls import path

from moviesite.pages.views import search

urlpatterns = [
    path("search/", search.search, name="search"),
    path("films/add/", search.search, name="add_film"),
]
