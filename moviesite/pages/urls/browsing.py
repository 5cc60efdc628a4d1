from django.urls import path

from moviesite.pages.views import film_list, home

urlpatterns = [
    path("", home.home, name="home"),
    path("films/", film_list.film_list, name="films"),
]
