from django.urls import path

from moviesite.pages.views import community, relations, reports, settings, tokens

urlpatterns = [
    path("feed/", community.feed, name="feed"),
    path("members/", community.find_members, name="find_members"),
    path("members/<str:username>/follows/", community.follows, name="follows"),
    path("members/<str:username>/followers/", community.follows, {"followers": True}, name="followers"),
    path("members/<str:username>/relation/", relations.relate, name="relate"),
    path("members/<str:username>/report/", reports.report, name="report"),
    path("settings/", settings.settings_page, name="settings"),
    path("settings/blocked/", settings.blocked_members, name="blocked_members"),
    path("settings/dismissed/", settings.dismissed_people, name="dismissed_people"),
    path("settings/hidden/", settings.hidden_films, name="hidden_films"),
    path("settings/tokens/", tokens.tokens, name="tokens"),
    path("settings/tokens/revoke/", tokens.revoke_token, name="revoke_token"),
    path("settings/delete/", settings.delete_account, name="delete_account"),
    path("language/", settings.switch_language, name="switch_language"),
]
