"""Members' corrections of films, and the admin's review of them."""
