"""The set-up page, on which the first admin lands, and which stays as the overview of the site."""
