"""The one way in for a catalogue's films: the built-in one, Wikidata, or another site's."""

from moviesite.sources.loading.loader import Loaded, Loader, Report, load_films

__all__ = ["Loaded", "Loader", "Report", "load_films"]
