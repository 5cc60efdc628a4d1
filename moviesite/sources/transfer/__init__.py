"""Carries a catalogue to a site that cannot reach Wikidata, as a file of JSON lines."""
