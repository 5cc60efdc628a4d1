"""What pages, the API and the admin share: forms, URL reversing and rate limits."""
