"""A mark's review and its latest viewing move to rows of their own."""

from typing import Any

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

MOVES: list[Any] = [
    # A review takes its mark's id, so that a vote from a page that is still open reaches the same review.
    """
    INSERT INTO ratings_review (id, mark_id, member_id, film_id, text, spoiler, private, viewing, moment)
    SELECT id, id, member_id, film_id, review, spoiler, private, CASE WHEN status = 'watched' THEN date END, moment
    FROM ratings_mark WHERE review <> ''
    """,
    "UPDATE ratings_vote SET review_id = mark_id WHERE mark_id IN (SELECT id FROM ratings_review)",
    "DELETE FROM ratings_vote WHERE review_id IS NULL",
    # The text that an admin removed is gone, and a review that its mark has now was written since.
    """
    UPDATE ratings_report SET review_id = mark_id
    WHERE state <> 'removed' AND mark_id IN (SELECT id FROM ratings_review)
    """,
    # Nothing tells a day of viewing from a day of rating here, and diaries showed both, so every one is kept.
    """
    INSERT INTO ratings_viewing (mark_id, date)
    SELECT id, date FROM ratings_mark WHERE status = 'watched' AND date IS NOT NULL ON CONFLICT DO NOTHING
    """,
    "UPDATE ratings_mark SET marked_on = date, announced = edited",
    # A wish that has viewings was a seen film wished for again. The recommender must read its member afresh.
    """
    UPDATE ratings_ledger SET changes = changes + 1, public_changes = public_changes + 1 WHERE member_id IN (
        SELECT member_id FROM ratings_mark WHERE status = 'wish' AND id IN (SELECT mark_id FROM ratings_viewing)
    )
    """,
    """
    UPDATE ratings_mark SET status = 'watched', wish_again = TRUE
    WHERE status = 'wish' AND id IN (SELECT mark_id FROM ratings_viewing)
    """,
    """
    UPDATE ratings_mark SET date = (SELECT MAX(date) FROM ratings_viewing WHERE mark_id = ratings_mark.id)
    WHERE id IN (
        SELECT mark.id FROM ratings_viewing viewing JOIN ratings_mark mark ON mark.id = viewing.mark_id
        WHERE mark.date IS NULL OR viewing.date <> mark.date
    )
    """,
]


def count_on_from_last_review(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in schema_editor.connection.ops.sequence_reset_sql(no_style(), [apps.get_model("ratings", "Review")]):
        schema_editor.execute(statement)


def copy_reported_text(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """What is private now was not written for an admin, and is not copied."""
    model: Any = apps.get_model("ratings", "Report")
    for report in model.objects.select_related("member", "mark__film", "film_list"):
        if mark := report.mark:
            report.subject = "review"
            if not mark.private:
                report.title = mark.film.title_en or mark.film.title_zh or mark.film.original_title
                report.text = mark.review if report.review_id else ""
        elif film_list := report.film_list:
            report.subject = "list"
            if not film_list.private:
                report.title, report.text = film_list.name, film_list.description
        elif report.state == "removed":
            report.subject = "list"
        else:
            report.title, report.text = report.member.display_name, report.member.bio
        report.save()


class Migration(migrations.Migration):
    dependencies = [("ratings", "0003_reviews_and_viewings")]

    operations = [
        migrations.RunSQL(MOVES),
        migrations.RunPython(count_on_from_last_review),
        migrations.RunPython(copy_reported_text),
    ]
