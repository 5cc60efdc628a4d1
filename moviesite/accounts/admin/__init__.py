from moviesite.accounts.admin import access, members

__all__ = ["access", "members"]
