from django.urls import path

from moviesite.pages.views import relations, settings

urlpatterns = [
    path("members/<str:username>/relation/", relations.relate, name="relate"),
    path("settings/", settings.settings_page, name="settings"),
    path("language/", settings.switch_language, name="switch_language"),
]
