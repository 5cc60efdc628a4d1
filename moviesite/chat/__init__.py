"""Announcements to the club's chat, through Apprise."""
