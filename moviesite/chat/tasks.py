from huey import crontab
from huey.contrib.djhuey import db_periodic_task, db_task

from moviesite.chat.announcing import queue_due_digests
from moviesite.chat.sending import forget_old_messages, send_due_messages

hourly = db_periodic_task(crontab(minute="5"), expires=3600)

queue_digests_hourly = hourly(queue_due_digests)
forget_messages_hourly = hourly(forget_old_messages)
send_every_minute = db_periodic_task(crontab(), expires=60)(send_due_messages)


@db_task()
def send_now() -> None:
    send_due_messages()
