from django.urls import path

from moviesite.pages.views import comparison, first_visit, suggestions, together

urlpatterns = [
    path("for-you/", suggestions.films_for_you, name="films_for_you"),
    path("people/", suggestions.people_for_you, name="people_for_you"),
    path("welcome/", first_visit.first_visit, name="first_visit"),
    path("together/", together.together, name="together"),
    path("members/<str:username>/compare/", comparison.compare, name="compare"),
]
