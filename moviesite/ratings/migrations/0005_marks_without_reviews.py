from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ratings", "0004_move_reviews_and_viewings")]

    operations = [
        migrations.RemoveField("mark", "review"),
        migrations.RemoveField("mark", "spoiler"),
        migrations.RemoveField("report", "mark"),
        migrations.RemoveField("vote", "mark"),
        migrations.AlterField(
            "vote", "review", models.ForeignKey("ratings.review", models.CASCADE, related_name="votes", db_index=False)
        ),
        migrations.AddConstraint(
            "vote", models.UniqueConstraint(fields=["review", "member"], name="one_vote_per_review")
        ),
        migrations.AddIndex(
            "mark",
            models.Index(
                fields=["member", "private"], condition=models.Q(wish_again=True), name="rewatch_wishes_by_member"
            ),
        ),
        migrations.AddIndex(
            "mark",
            models.Index(
                fields=["film", "private"], condition=models.Q(wish_again=True), name="rewatch_wishes_by_film"
            ),
        ),
        migrations.AddIndex(
            "mark",
            models.Index(fields=["film", "moment", "private", "score", "member"], name="marks_by_film_and_moment"),
        ),
        migrations.AddIndex(
            "mark",
            models.Index(
                fields=["member", "announced", "moment"], condition=models.Q(private=False), name="marks_for_feeds"
            ),
        ),
    ]
