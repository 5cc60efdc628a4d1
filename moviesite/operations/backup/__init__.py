"""The whole site in one file that either database can restore. docs/backups.md describes it."""

from moviesite.operations.backup.restoring import restore
from moviesite.operations.backup.saving import back_up, back_up_before_migrating
from moviesite.operations.backup.staging import keep_restores_out

__all__ = ["back_up", "back_up_before_migrating", "keep_restores_out", "restore"]
