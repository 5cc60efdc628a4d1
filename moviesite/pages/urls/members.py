from django.urls import path

from moviesite.pages.views import lists, member

urlpatterns = [
    path("members/<str:username>/", member.member, name="member"),
    path("members/<str:username>/diary/", member.member, name="diary"),
    path("lists/", lists.public_lists, name="lists"),
    path("lists/<int:list_id>/", lists.film_list, name="list"),
]
