from huey import crontab
from huey.contrib.djhuey import db_periodic_task

from moviesite.conversation.digest import send_due_digests
from moviesite.conversation.notifications import forget_old_notifications
from moviesite.conversation.replies import forget_orphans

hourly = db_periodic_task(crontab(minute="5"), expires=3600)

send_digests_hourly = hourly(send_due_digests)
forget_notifications_hourly = hourly(forget_old_notifications)
forget_orphans_hourly = hourly(forget_orphans)
