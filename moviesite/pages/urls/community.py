from django.urls import path

from moviesite.pages.views import relations, settings

urlpatterns = [
    path("feed/", settings.settings_page, name="feed"),
    path("members/", settings.settings_page, name="find_members"),
    path("members/<str:username>/follows/", relations.relate, name="follows"),
    path("members/<str:username>/followers/", relations.relate, name="followers"),
    path("members/<str:username>/report/", relations.relate, name="report"),
    path("members/<str:username>/relation/", relations.relate, name="relate"),
    path("settings/", settings.settings_page, name="settings"),
    path("language/", settings.switch_language, name="switch_language"),
]
