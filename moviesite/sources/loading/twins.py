"""Join the site's copies of one film, inside a batch's transaction."""

from moviesite.catalog.models import Film, MergedFilm
from moviesite.imports.contributions.listing import adopt
from moviesite.merging.duplicates import best_first
from moviesite.merging.films import is_an_import_running, join_films
from moviesite.sources.loading.claims import Claim


class Twins:
    def __init__(self, claims: dict[str, Claim]) -> None:
        claimed = {film_id for claim in claims.values() for film_id in claim.films}
        self.unlisted = set(Film.objects.unlisted().filter(pk__in=claimed).values_list("pk", flat=True))
        # A running import holds films' ids, so none may vanish. Rows that have twins wait for the next load.
        waiting = {key for key, claim in claims.items() if len(claim.films) > 1} if is_an_import_running() else set()
        self.claims = {key: claim for key, claim in claims.items() if key not in waiting}
        self.put_off, self.joined, self.joined_references = len(waiting), 0, False
        self.successors: dict[int, int] = {}

    def join_all(self) -> dict[str, int]:
        """Return the one film of each row that has any. From now on those are the site's, whoever added them."""
        for claim in self.claims.values():
            if len(claim.films) > 1:
                self.join(claim.films)
        film_ids = {key: self.successor(claim.films[0]) for key, claim in self.claims.items() if claim.films}
        adopt(set(film_ids.values()))
        return film_ids

    def join(self, film_ids: list[int]) -> None:
        kept, *others = sorted(best_first(map(self.successor, film_ids)), key=lambda film: film.pk in self.unlisted)
        for gone in others:
            gone_id = gone.pk
            self.successors[gone_id] = kept.pk
            self.joined_references |= join_films(kept, gone)
            if gone_id in self.unlisted:
                MergedFilm.objects.filter(pk=gone_id).update(title="")
            else:
                self.joined += 1

    def successor(self, film_id: int) -> int:
        return self.successor(self.successors[film_id]) if film_id in self.successors else film_id
