from moviesite.ratings.admin import lists, marks, reports, reviews

__all__ = ["lists", "marks", "reports", "reviews"]
