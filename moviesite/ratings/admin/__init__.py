from moviesite.ratings.admin import lists, marks, reports

__all__ = ["lists", "marks", "reports"]
