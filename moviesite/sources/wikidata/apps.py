from django.apps import AppConfig


class WikidataConfig(AppConfig):
    name = "moviesite.sources.wikidata"
    verbose_name = "Wikidata"
