from django.urls import path

from moviesite.pages.views import charts, film_list, home, person

urlpatterns = [
    path("", home.home, name="home"),
    path("films/", film_list.film_list, name="films"),
    path("person/<int:person_id>/", person.person, name="person"),
    path("top250/", charts.top_250, name="top_250"),
    path("weekly/", charts.weekly_chart, name="weekly_chart"),
]
