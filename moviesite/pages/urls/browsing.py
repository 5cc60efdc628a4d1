from django.urls import path

from moviesite.pages.views import film_list, home

urlpatterns = [
    path("", home.home, name="home"),
    path("films/", film_list.film_list, name="films"),
    path("person/<int:person_id>/", film_list.film_list, name="person"),
    path("top250/", film_list.film_list, name="top_250"),
    path("weekly/", film_list.film_list, name="weekly_chart"),
]
