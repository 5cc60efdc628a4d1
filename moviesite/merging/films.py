"""Merge one film into another, with everything that points at it."""

from collections.abc import Callable
from functools import partial

from django.db import models, transaction
from django.db.models import F, Q
from django.utils.translation import gettext as _

from moviesite.catalog.facts import in_given_order
from moviesite.catalog.models import Addition, Alias, Authority, Film, Flag, Holding, LoadedRow, MergedFilm, OutsideId
from moviesite.catalog.names import fold
from moviesite.catalog.posters.storage import hand_over_upload, point
from moviesite.catalog.provenance import (
    ALIASES,
    COLUMNS,
    FACTS,
    IDS,
    authorities,
    has_value,
    recorded_facts,
    store_facts,
)
from moviesite.core import locks
from moviesite.core.errors import InputError
from moviesite.db.bulk import collector_paused
from moviesite.db.sql import large_cache
from moviesite.imports.models import AddedFilm, HistoryImport, ImportedRow
from moviesite.merging.marks import merge_marks, merge_undos
from moviesite.merging.records import follow_list
from moviesite.ratings.models import Favourite, ListEntry, ReferenceScore, Review
from moviesite.ratings.scores import recount_scores
from moviesite.screenings.merging import merge_nominations
from moviesite.screenings.models import Screening
from recommender.models import HiddenFilm
from recommender.services.reference import summarise_reference_sets


def merge_films(kept: Film, gone: Film) -> Film:
    """`kept` stays and gains what it lacks. Returns it as it now is."""
    if kept.pk == gone.pk:
        raise InputError(_("Choose two different films."))
    with collector_paused(), large_cache(), transaction.atomic():
        if is_an_import_running():
            raise InputError(_("An import is running and may be using these films. Try again when it has finished."))
        films = Film.objects.in_bulk([kept.pk, gone.pk])
        if len(films) < 2:
            raise InputError(_("One of these films has already been merged or deleted."))
        kept, gone = films[kept.pk], films[gone.pk]
        both_have_references = join_films(kept, gone)
    if both_have_references:
        # It reads every set, which is too long to keep members from rating.
        summarise_reference_sets()
    return kept


def join_films(kept: Film, gone: Film) -> bool:
    """For a transaction in which no import is running. Returns whether the reference sets need summarising again."""
    both_have_references = ReferenceScore.objects.filter(film__in=[kept, gone]).count() == 2
    for step in STEPS.values():
        step(kept, gone)
    merge_posters(kept, gone)
    merge_facts(kept, gone)
    MergedFilm.objects.create(id=gone.pk, title=str(gone), film=kept)
    gone.delete()
    recount_scores([kept.pk])
    return both_have_references


def is_an_import_running() -> bool:
    running = HistoryImport.objects.filter(state=HistoryImport.State.RUNNING)
    return locks.is_held(locks.IMPORT) or any(job.is_attended() for job in running)


def merge_facts(kept: Film, gone: Film) -> None:
    """The better source's fact stands. Between equals, `kept` gains what it lacks."""
    names = [*names_of(kept), *names_of(gone)]
    recorded = recorded_facts([kept.pk, gone.pk])
    ours, theirs = (authorities(film, recorded[film.pk]) for film in (kept, gone))
    facts = recorded[kept.pk] | {fact: source for fact, source in recorded[gone.pk].items() if fact in (ALIASES, IDS)}
    for fact in FACTS:
        merge = merge_columns if fact in COLUMNS else merge_labels
        if merge(kept, gone, fact, ours[fact], theirs[fact]):
            facts.pop(fact, None)
            if fact in recorded[gone.pk]:
                facts[fact] = theirs[fact]
    store_facts({kept.pk: facts})
    known = set(map(fold, names_of(kept)))
    exportable = set(gone.aliases.filter(is_exportable=True).values_list("name", flat=True))
    others = {fold(name): name for name in reversed(names)}
    Alias.objects.bulk_create(
        Alias(film=kept, name=name, is_exportable=name in exportable)
        for key, name in others.items()
        if key not in known
    )
    kept.save()


def merge_columns(kept: Film, gone: Film, fact: str, ours: int, theirs: int) -> bool:
    """Return whether `kept` took the fact. What an admin has emptied is no gap."""
    is_gap = not has_value(kept, fact) and ours != Authority.ADMIN
    if is_taken := has_value(gone, fact) and (is_gap or theirs > ours):
        for column in COLUMNS[fact]:
            setattr(kept, column, getattr(gone, column))
    return is_taken


def merge_labels(kept: Film, gone: Film, relation: str, ours: int, theirs: int) -> bool:
    """As `merge_columns`, but labels from equal sources add up."""
    labels, others = getattr(kept, relation), in_given_order(gone, relation)
    if not others or (theirs < ours and (ours == Authority.ADMIN or labels.exists())):
        return False
    if theirs > ours:
        labels.clear()
    for label in others:  # singly, because the order of the links is that of the credits
        labels.add(label)
    return True


def names_of(film: Film) -> list[str]:
    aliases = film.aliases.order_by("pk").values_list("name", flat=True)
    return [name for name in (film.title_zh, film.title_en, film.original_title, *aliases) if name]


def move(model: type[models.Model], kept: Film, gone: Film) -> None:
    model._default_manager.filter(film=gone).update(film=kept)


def move_reference_score(kept: Film, gone: Film) -> None:
    if not ReferenceScore.objects.filter(film=kept).exists():
        move(ReferenceScore, kept, gone)


def merge_posters(kept: Film, gone: Film) -> None:
    hand_over_upload(gone, kept)
    if not kept.poster:
        point(kept, gone.poster)
        point(gone, "")


def merge_hidden(kept: Film, gone: Film) -> None:
    already = HiddenFilm.objects.filter(film=kept).values("member")
    HiddenFilm.objects.filter(film=gone).exclude(member__in=already).update(film=kept)


def merge_favourites(kept: Film, gone: Film) -> None:
    """A member who chose both keeps the earlier place."""
    for favourite in Favourite.objects.filter(film=gone):
        both = Favourite.objects.filter(member=favourite.member_id, film__in=[kept, gone])
        for later in both[1:]:
            later.delete()
    move(Favourite, kept, gone)


def merge_entries(kept: Film, gone: Film) -> None:
    """A list that holds both keeps the higher place and both notes. Its `updated` stays: its owner did nothing."""
    with_both = ListEntry.objects.filter(film=gone, film_list__entries__film=kept).values("film_list")
    entries = list(
        ListEntry.objects.filter(film__in=[kept, gone], film_list__in=with_both).order_by("film_list", "position")
    )
    for first, second in zip(entries[::2], entries[1::2], strict=True):
        follow_list(first.film_list_id, [kept.pk, gone.pk])
        if second.note and not first.note:
            first.added_by_id = second.added_by_id  # A note stays under its author's name.
        first.note = "\n\n".join(dict.fromkeys(filter(None, [first.note, second.note])))
        first.save(update_fields=["note", "added_by"])
        second.delete()
        later = ListEntry.objects.filter(film_list=first.film_list_id, position__gt=second.position)
        later.update(position=F("position") - 1)
    move(ListEntry, kept, gone)


def move_loaded_rows(kept: Film, gone: Film) -> None:
    for key in LoadedRow.objects.filter(film=kept).values_list("key", flat=True):
        same_source = LoadedRow.objects.filter(film=gone, key__startswith=key.partition(":")[0])
        same_source.update(digest=LoadedRow.SUPERSEDED)
    move(LoadedRow, kept, gone)


def move_flags(kept: Film, gone: Film) -> None:
    """The merge answers whoever said that these two are one."""
    Flag.objects.filter(Q(film=kept, other_film=gone) | Q(film=gone, other_film=kept)).delete()
    Flag.objects.filter(other_film=gone).update(other_film=kept)
    move(Flag, kept, gone)


def disown(kept: Film, gone: Film) -> None:
    """A merged film is the site's, whoever's import added a part of it."""
    AddedFilm.objects.filter(film=kept).delete()


# By the model that each looks after, in order: each step needs the later ones' rows still on their own films.
STEPS: dict[str, Callable[[Film, Film], None]] = {
    "ratings.Undo": merge_undos,
    "ratings.Mark": merge_marks,
    "ratings.Review": partial(move, Review),
    "ratings.ListEntry": merge_entries,
    "ratings.Favourite": merge_favourites,
    "recommender.HiddenFilm": merge_hidden,
    "screenings.Screening": partial(move, Screening),
    "screenings.Nomination": merge_nominations,
    "imports.AddedFilm": disown,
    "catalog.LoadedRow": move_loaded_rows,
    "catalog.Flag": move_flags,
    "ratings.ReferenceScore": move_reference_score,
    **{model._meta.label: partial(move, model) for model in (ImportedRow, OutsideId, Addition, MergedFilm, Holding)},
}
