"""A site with some of everything, in which all that people can type is markup."""

import datetime
import io
from types import SimpleNamespace

from django.contrib import admin
from django.contrib.auth.models import Group
from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile
from django.utils import timezone
from PIL import Image

from moviesite.accounts.avatars import set_avatar
from moviesite.accounts.models import AccessPolicy, Invitation, Member
from moviesite.accounts.services import block, follow
from moviesite.catalog.models import Addition, Film, Flag, MergedFilm, Series, Theme
from moviesite.catalog.posters.pictures import WIDTHS, make_picture
from moviesite.catalog.posters.storage import set_poster
from moviesite.chat.announcing import add_channel
from moviesite.imports.films import store_films
from moviesite.imports.members.requests import start_import
from moviesite.imports.models import HistoryImport, Upload
from moviesite.imports.rows import FilmRow, Name
from moviesite.imports.tasks import run_import, run_upload
from moviesite.ratings import lists, shared_lists
from moviesite.ratings.favourites import add_favourite
from moviesite.ratings.models import FilmList, Mark, Report, Review
from moviesite.ratings.moderation import copy_subject
from moviesite.ratings.reviews import vote
from moviesite.ratings.services import change_tags, log_viewings, rate_film, wish_for
from moviesite.ratings.writing import add_review
from moviesite.sources.wikidata.models import Answer, Lookup
from recommender.models import Evaluation, ReferenceSet
from recommender.services.dismissals import dismiss, hide_film
from recommender.services.training import precompute
from tests.pages.sample_conversation import add_conversation, add_secret_replies, conversation_samples
from tests.pages.sample_screenings import add_screenings
from tests.sources.jellyfin.samples import add_jellyfin

MARKUP = "\"'><blink>"
SECRET = "hushed"  # a word that the interface never uses
SECRET_DAY = datetime.date(2011, 11, 11)


class SampleSite(SimpleNamespace):
    """`owner` has made everything. `friend` follows them both ways; they block `blocked`, and `blocker` blocks them."""

    def __init__(self, club, *, padding=""):
        super().__init__(club=club, padding=padding, fields=set())
        self.owner, self.friend, self.blocked, self.blocker, self.dismissed = club.crime_fans[:5]
        self.admin = Member.objects.create_superuser("admin")
        self.film, self.wished, self.secret_film, self.secret_wish = self.add_films(4)
        self.add_poster()
        self.add_people()
        self.add_public_things()
        self.add_admins_things()
        add_jellyfin(self)
        precompute(workers=1)
        add_channel(f"matrix://{SECRET}@127.0.0.1:9/!room:localhost", "en")  # which even admins never see
        self.screenings = add_screenings(self)
        add_conversation(self)

    def text(self, field, longest=60):
        self.fields.add(field)
        return f"{MARKUP}{field}{self.padding}"[:longest]

    def name(self, field):
        return Name(self.text(field), self.text(field) + "名")

    def add_films(self, count, first=0):
        rows = [
            FilmRow(
                self.name("title"),
                1990 + number,
                (("imdb", f"tt{900 + number:07d}"),),
                original_title=self.text("original"),
                aliases=(self.text("alias"),),
                genres=(self.name("genre"),),
                countries=(self.name("country"),),
                directors=(self.name("director"),),
                cast=(self.name("actor"),),
                summary=self.name("summary"),
            )
            for number in range(first, first + count)
        ]
        ids = store_films(rows).ids
        return [Film.objects.get(pk=ids[row]) for row in rows]

    def add_poster(self):
        Image.new("RGB", (420, 630), "teal").save(file := io.BytesIO(), "PNG")
        set_poster(self.wished, make_picture(io.BytesIO(file.getvalue())))
        set_avatar(self.owner, io.BytesIO(file.getvalue()))

    def add_people(self):
        for member in (*self.club.crime_fans, self.admin):
            member.display_name = self.text("name", longest=40)
            member.bio = self.text("bio") if member == self.owner else ""
            member.save()
        follow(self.owner, self.friend)
        follow(self.friend, self.owner)
        block(self.owner, self.blocked)
        block(self.blocker, self.owner)
        dismiss(self.owner, self.dismissed)
        hide_film(self.owner, self.wished)

    def write_review(self, member, film, text, tag, *, day=datetime.date(2020, 5, 5), private=False):
        rate_film(member, film, score=9, private=private)
        viewings = [day - datetime.timedelta(400), day]
        mark = log_viewings(member, film, viewings)
        change_tags(mark, add=[tag])
        return add_review(mark, text, viewing=day)

    def make_list(self, member, name, note, *, private=False):
        film_list = lists.create_list(member, name, description=note, private=private)
        for film in (self.film, self.secret_film):
            lists.add_film(film_list, film, note=note)
        return film_list

    def add_public_things(self):
        self.review = self.write_review(self.owner, self.film, self.text("review"), self.text("tag"))
        self.list = self.make_list(self.owner, self.text("list"), self.text("note"))
        shared_lists.add_editor(self.list, self.dismissed.username)
        lists.add_film(self.list, self.club.crime[0], note=self.text("contribution"), by=self.dismissed)
        shared_lists.set_pinned(self.owner.lists.all(), pinned=True)
        wish_for(self.owner, self.wished)
        wish_for(self.owner, self.film)
        add_favourite(self.owner, self.film)
        vote(self.friend, self.review, useful=True)
        vote(self.owner, self.write_review(self.friend, self.film, self.text("reply"), self.text("tag")), useful=True)
        self.make_list(self.friend, self.text("theirs"), self.text("theirs"))
        for member in self.club.crime_fans[4:9]:
            rate_film(member, self.film, score=8)
        for subject in ({}, {"review": self.review}, {"film_list": self.list}):
            self.report(self.text("report"), **subject)

    def report(self, note, **subject):
        report = Report(reporter=self.friend, member=self.owner, reason="spam", note=note, **subject)
        copy_subject(report)
        report.save()

    def add_admins_things(self, number=0):
        AccessPolicy.current().save()
        Invitation.objects.create(inviter=self.owner, guest=self.dismissed, uses=1)
        Addition.objects.create(film=self.film, member=self.owner)
        Flag.objects.create(film=self.film, member=self.owner, kind=Flag.Kind.NAME, name=self.text("suggested"))
        Evaluation.objects.create(state=Evaluation.State.FAILED, error=self.text("error"))
        Group.objects.create(name=self.text("group") + str(number))
        Invitation.objects.create(note=self.text("invitation"))
        MergedFilm.objects.create(id=5000 + number, title=self.text("merged"), film=self.film)
        outside_id = Film.objects.latest("pk").outside_ids.get()
        Lookup.objects.create(outside_id=outside_id, answer=Answer.values[0], due=timezone.now())
        table = ContentFile(f"title,year,a{MARKUP}column\na{MARKUP}upload,2001,\n", "films.csv")
        run_upload.call_local(Upload.objects.create(file=table, name=self.text("file"), language="zh-hans").pk)

    def add_secrets(self):
        """What nobody but the owner may learn of."""
        secret = self.text(SECRET)
        review = self.write_review(self.owner, self.secret_film, secret, secret, day=SECRET_DAY, private=True)
        wish_for(self.owner, self.secret_wish, private=True)
        film_list = self.make_list(self.owner, secret, secret, private=True)
        add_secret_replies(self, [review, film_list], secret)
        # Reported while they were public.
        self.report(secret, review=review)
        self.report(secret, film_list=film_list)
        title = self.film.title_en.replace('"', '""')
        table = f'title,rating (10),review\n"{title}",8,a{secret}\na{secret},eleven,\n'
        for needs_preview in (False, True):
            job = start_import(self.owner, ContentFile(table.encode(), f"{secret}.csv"), private=True)
            job.update(language="zh-hans", needs_preview=needs_preview)
            run_import.call_local(job.pk)

    def remove_secrets(self):
        self.owner.reports_received.filter(note__contains=SECRET).delete()
        for secrets in (self.owner.marks.filter(private=True), self.owner.lists.filter(private=True)):
            secrets.delete()
        self.owner.imports.all().delete()

    def samples(self):
        """Values for the parameters of addresses. Where there are two, the second is one of the secrets."""

        def first_and_last(rows):
            ids = list(rows.order_by("pk").values_list("pk", flat=True))
            return sorted({*ids[:1], *ids[-1:]})

        ReferenceSet.objects.get_or_create(name=self.text("reference"), digest="0", raters=0, ratings=0)
        self.film.themes.add(Theme.objects.get_or_create(name_zh=self.text("theme"))[0])
        Series.objects.get_or_create(name_zh=self.text("series"))[0].films.add(self.film)
        in_admin = {model: first_and_last(model.objects.all())[-1:] for model in admin.site._registry}
        in_admin |= conversation_samples(self)
        return in_admin | {
            "film_id": (films := [self.film.pk, self.secret_film.pk]),
            "review_id": (reviews := [self.review.pk, *first_and_last(self.secret_film.reviews)]),
            "list_id": (own_lists := first_and_last(self.owner.lists)),
            "import_id": first_and_last(HistoryImport.objects),
            "screening_id": [screening.pk for screening in self.screenings],
            "person_id": [self.film.directors.get().pk],
            "username": [self.owner.username, self.friend.username],
            "upload_id": in_admin[Upload],
            "id": [self.owner.pk],
            "content_type_id": [ContentType.objects.get_for_model(Film).pk],
            "object_id": [self.film.pk],
            "app_label": sorted({model._meta.app_label for model in admin.site._registry}),
            "name": [self.wished.poster],
            "avatar": [self.owner.avatar],
            "year": [2020, SECRET_DAY.year],
            "width": WIDTHS[:1],
            "key": ["expired"],
            "uidb36": ["1"],
            Film: films,
            FilmList: own_lists,
            Mark: [self.review.mark_id, *first_and_last(self.secret_film.marks)],
            Review: reviews,
            Member: [self.owner.pk],
            Report: first_and_last(Report.objects),
        }
