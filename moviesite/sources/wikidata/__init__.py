"""Ids, names and facts from Wikidata, which joins the films that Douban, IMDb and TMDB each know by their own id."""
