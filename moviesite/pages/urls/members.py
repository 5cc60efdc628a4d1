from django.urls import path

from moviesite.pages.views import list_entries, lists, member

urlpatterns = [
    path("members/<str:username>/", member.profile, name="member"),
    path("members/<str:username>/watched/", member.marks, {"status": "watched"}, name="watched"),
    path("members/<str:username>/wishes/", member.marks, {"status": "wish"}, name="wishes"),
    path("members/<str:username>/diary/", member.diary, name="diary"),
    path("members/<str:username>/reviews/", member.reviews, name="member_reviews"),
    path("members/<str:username>/lists/", member.lists, name="member_lists"),
    path("members/<str:username>/charts/", member.charts, name="member_charts"),
    path("lists/", lists.public_lists, name="lists"),
    path("lists/new/", lists.edit_list, name="new_list"),
    path("lists/restore/", lists.restore_list, name="restore_list"),
    path("lists/<int:list_id>/", list_entries.list_page, name="list"),
    path("lists/<int:list_id>/edit/", lists.edit_list, name="edit_list"),
    path("lists/<int:list_id>/delete/", lists.delete_list, name="delete_list"),
    path("films/<int:film_id>/lists/", lists.lists_of_film, name="film_lists"),
]
