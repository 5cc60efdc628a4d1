from django.urls import path

from moviesite.pages.views import notifications, replies, reviews

urlpatterns = [
    path("reviews/<int:review_id>/", reviews.review, name="review"),
    path("reviews/<int:review_id>/reply/", replies.reply_to, {"kind": "review"}, name="reply_to_review"),
    path("lists/<int:list_id>/reply/", replies.reply_to, {"kind": "list"}, name="reply_to_list"),
    path("screenings/<int:screening_id>/reply/", replies.reply_to, {"kind": "screening"}, name="reply_to_screening"),
    path("replies/<int:reply_id>/", replies.reply, name="reply"),
    path("replies/<int:reply_id>/edit/", replies.edit_reply, name="edit_reply"),
    path("replies/<int:reply_id>/delete/", replies.delete_reply, name="delete_reply"),
    path("replies/mentions/", replies.mention_suggestions, name="mention_suggestions"),
    path("notifications/", notifications.notifications, name="notifications"),
    path("settings/notifications/", notifications.notification_settings, name="notification_settings"),
    path("unsubscribe/", notifications.unsubscribe, name="unsubscribe"),
]
