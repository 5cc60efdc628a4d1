from django.urls import path

from moviesite.pages.views import member

urlpatterns = [
    path("members/<str:username>/", member.member, name="member"),
]
