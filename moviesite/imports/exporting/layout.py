"""What writing and reading this site's own files agree on."""

FORMAT = "moviesite"
# Raised when an older site would misread a file. A new key or column needs no new version.
VERSION = 1
