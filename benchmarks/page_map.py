"""The requests that the page benchmark makes. Needs Django set up."""

from enum import StrEnum
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from django.contrib import admin
from django.db.models import Count
from django.urls import get_resolver, resolve, reverse

from benchmarks.busy_screenings import own_screening
from benchmarks.busy_site import TAGS
from benchmarks.conversation import discuss, own_reply
from moviesite.accounts.models import Member
from moviesite.api.urls import PREFIX, description
from moviesite.catalog.models import Film
from moviesite.exports.formats import FORMATS
from moviesite.ratings.deleted_lists import signed_copy
from moviesite.ratings.models import FilmList, FilmScore, Review
from moviesite.ratings.years.review import year_to_review
from moviesite.screenings.models import Screening
from recommender.engine.classic import Method
from recommender.services.groups import MAX_PEOPLE

SKIPPED = {
    "an image file": "avatar poster tmdb_logo",
    "changes a member's page for good": "/api/v1/me/avatar /api/v1/me/favourites",
    "only on a site with no admin": "first_admin",
    "needs the id in an earlier reply": "/api/v1/marks/{film_id}/reviews/{review_id}",
    "an admin's button, of one UPDATE": "pin_list",
    "needs an OpenID Connect provider": "oidc_sign_in oidc_callback oidc_sign_up oidc_connection",
    "needs the link in an e-mail": "unsubscribe",
    "waits for Wikidata": "look_further add_found_film",
    "needs an uploaded file": "import undo_import",
    "a step of changing an address or password": """account_confirm_email account_email_verification_sent
        account_confirm_login_code account_confirm_reauthentication_code account_request_reauthentication_code
        account_reauthenticate account_set_password account_inactive account_reset_password_done
        account_reset_password_from_key account_reset_password_from_key_done""",
}
FOR_VISITORS = "account_login account_signup account_reset_password"
FOR_EVERYONE = """home screenings past_screenings screenings_calendar films top_250 weekly_chart lists members api_docs
    reviews_atom screenings_atom"""
FOR_MEMBERS = """films_for_you people_for_you first_visit feed new_list add_film settings blocked_members
    dismissed_people hidden_films delete_account export imports tokens jellyfin_account
    account_email account_change_password
    new_screening feed_settings
    club_feed edit_avatar edit_favourites invite account_logout"""
MEMBER_TABS = """member watched wishes diary member_reviews member_lists member_charts follows followers
    member_reviews_atom"""
PANELS = ["films_panel", "people_panel"]
ADMIN_QUERIES = {
    "mark": [{"score__exact": 8}, {"status__exact": "wish"}, {"q": "devoted"}, {"p": 100}],
    "film": [{"genres__id__exact": 1}, {"o": 3}],
    "member": [{"q": "member12"}, {"is_active__exact": 1}, {"origin__exact": "joined"}, {"o": -6}],
    "filmlist": [{"updated__gte": "2020-01-01 00:00:00+00:00"}],
    "report": [{"reason__exact": "spam"}, {"queue": "settled"}],
}


class Interface(StrEnum):
    PAGE = "pages"
    CLICK = "star clicks, both panels"
    FORM = "forms"  # rolled back, and so timed without the commit
    CLASSIC = "classic methods"
    API = "API"
    EXPORT = "exports"
    ADMIN = "admin"


class Request(NamedTuple):
    interface: Interface
    name: str  # says what is special about it
    address: str
    method: str = "GET"
    body: dict | None = None

    @property
    def is_marking(self):
        """A click, and what follows it up to the deletion of its mark. These are made all or none."""
        return self.interface == Interface.CLICK or self.address.startswith(api("marks/"))

    @property
    def is_rolled_back(self):
        return self.method != "GET" and not self.is_marking

    @property
    def route(self):
        path = urlsplit(self.address).path
        if path.startswith(PREFIX) and path != reverse("api_docs"):
            pattern = resolve(path, "moviesite.api.urls").route
            return f"{self.method} /{pattern.replace('<', '{').replace('>', '}')}"
        return resolve(path).view_name


def address(name, *arguments, **query):
    return reverse(name, args=arguments) + query_string(query)


def api(path, **query):
    return PREFIX + path + query_string(query)


def query_string(query):
    return f"?{urlencode(query, doseq=True)}" if query else ""


def reading(interface, addresses):
    return [Request(interface, name, one) for name, one in addresses.items()]


class PageMap:
    """Each turn takes other films and people. A viewer is a member, or None for a visitor."""

    def __init__(self):
        by_fame = list(FilmScore.objects.order_by("-count", "film").values_list("film", flat=True))
        self.popular, self.obscure = by_fame[:50], by_fame[len(by_fame) // 2 :]
        sized = Member.objects.filter(lists__isnull=False, username__startswith="member").distinct().order_by("pk")
        by_size = sorted(sized[:500], key=lambda member: (member.marks.count(), member.pk))
        self.typical = by_size[len(by_size) * 3 // 10 : len(by_size) * 8 // 10 : max(len(by_size) // 10, 1)]
        self.longest_list = FilmList.objects.annotate(size=Count("entries")).latest("size")
        self.discussed_list = FilmList.objects.annotate(size=Count("replies")).latest("size", "-pk")
        self.vote = Screening.objects.latest("starts").pk
        self.screened = Screening.objects.exclude(film=None).latest("starts").pk
        self.discussed = discuss(self.typical[0].reviews.shown().first() or Review.objects.shown()[0], self.typical)

    def requests(self, viewer, turn):
        """A member first rates films, and one rating stays to the end, so no stored panel is used."""
        popular, obscure = (Film.objects.get(pk=films[turn % len(films)]) for films in (self.popular, self.obscure))
        other = next(one for one in self.typical[turn % len(self.typical) :] + self.typical if one != viewer)
        for_all = [*self.pages(viewer, turn, popular, obscure, other), *self.catalogue_api(turn, popular)]
        if viewer is None:
            return for_all + reading(Interface.PAGE, {name: address(name) for name in FOR_VISITORS.split()})
        own_list = (viewer.lists.first() or viewer.lists.create(name="Mine")).pk
        followed = list(viewer.follows.order_by("pk").values_list("other__username", flat=True)[: MAX_PEOPLE - 1])
        marking = list(self.marking(viewer, turn))
        return [
            *marking[:-1],
            *for_all,
            *self.members_pages(viewer, turn, popular, other, own_list, followed),
            *self.forms(popular, other, own_list),
            *self.members_api(turn, followed),
            *self.list_writes(popular, other, own_list),
            *self.conversation(viewer, own_list),
            *self.screening_writes(viewer, popular, obscure),
            *self.classic(),
            *reading(Interface.EXPORT, {f"export {name}": address("export", format=name) for name in FORMATS}),
            *marking[-1:],
        ]

    def marking(self, viewer, turn):
        """Each new mark is deleted again, so that every run finds the same ones."""
        unseen = Film.objects.exclude(marks__member=viewer).order_by("-site_score__count", "pk")
        for fame, films in (("obscure", self.obscure[:1000]), ("popular", self.popular + self.obscure[:500])):
            for film in unseen.filter(pk__in=films[turn:]).values_list("pk", flat=True)[:2]:
                click, own = address("mark", film), api(f"marks/{film}")
                yield Request(Interface.CLICK, f"star click, {fame}", click, "POST", {"score": 9, "live": PANELS})
                yield Request(Interface.API, "save_mark", own, "PATCH", {"stars": 4, "review": "Fine", "tags": ["a"]})
                yield Request(Interface.API, "add_review", f"{own}/reviews", "POST", {"text": "Finer"})
                yield Request(Interface.API, "read_mark", own)
                yield Request(Interface.API, "delete_mark", own, "DELETE")

    def pages(self, viewer, turn, popular, obscure, other):
        owner = (viewer or other).username
        pages = {name: address(name) for name in FOR_EVERYONE.split()}
        pages |= {name: address(name, owner) for name in MEMBER_TABS.split()}
        pages |= {
            "film, popular": address("film", popular.pk),
            "film, obscure": address("film", obscure.pk),
            "review, 30 replies": address("review", self.discussed.pk),
            "reviews, popular": address("reviews", popular.pk),
            "film_lists, popular": address("film_lists", popular.pk),
            "films, genre and decade": address("films", genre=1 + turn % 10, decade=1990, order="best"),
            "films, newest of a country": address("films", country=1 + turn % 10, order="newest"),
            "films, unseen gems": address("films", order="gems", unseen=1),
            "films, commonest tag": address("films", tag=TAGS[0]),
            "films, rarer tag": address("films", tag=TAGS[10 + 50 * turn % 1000]),
            "person": address("person", 1 + turn**3),
            "search": address("search", q=popular.title_zh[:2] if turn % 2 else obscure.title_en),
            "search_suggestions": address("search_suggestions", q=popular.title_en[:3]),
            "members, search": address("members", q=other.username[:-1]),
            "wishers, popular": address("wishers", popular.pk),
            "club_year": address("club_year", year_to_review()),
            "member_year": address("member_year", owner, year_to_review()),
            "lists, search": address("lists", q=f"List 1{turn}"),
            "list": address("list", other.lists.earliest("pk").pk),
            "screening, voting": address("screening", self.vote),
            "screening, past": address("screening", self.screened),
            "screening_file": address("screening_file", self.vote),
            "list, longest": address("list", self.longest_list.pk),
            "watched, filtered": address("watched", owner, genre=1, order="highest", page=2),
            "member, another": address("member", other.username),
        }
        return reading(Interface.PAGE, pages | self.pages_of_the_largest())

    def pages_of_the_largest(self):
        """What anyone can ask for, of the member with the most marks."""
        pages = {f"{name}, of the largest": address(name, "devoted") for name in MEMBER_TABS.split()}
        return pages | {
            "member_year, of the largest": address("member_year", "devoted", year_to_review()),
            "list, most replies": address("list", self.discussed_list.pk),
        }

    def members_pages(self, viewer, turn, popular, other, own_list, followed):
        friends = list(viewer.friends().order_by("pk").values_list("username", flat=True)[:3])
        pages = {name: address(name) for name in FOR_MEMBERS.split()} | {
            "films_for_you, filtered": address("films_for_you", genre=1 + turn % 10, decade=2000),
            "films_for_you, wished": address("films_for_you", wished=1),
            "together": address("together", **{"with": friends}),
            "together, everyone followed": address("together", **{"with": followed}),
            "compare": address("compare", other.username),
            "report": address("report", other.username),
            "edit_mark": address("edit_mark", popular.pk),
            "correct_film": address("correct_film", popular.pk, q=popular.title_zh[:2]),
            "remove_mark": address("remove_mark", popular.pk),
            "edit_list": address("edit_list", own_list),
            "delete_list": address("delete_list", own_list),
            "list_editors": address("list_editors", own_list),
        }
        return reading(Interface.PAGE, pages)

    def forms(self, popular, other, own_list):
        review = other.reviews.public().first() or popular.reviews.public()[0]
        posts = {
            "edit_mark": (address("edit_mark", popular.pk), {"review": "Fine", "tags": "a, b"}),
            "vote": (address("vote", review.pk), {"useful": "true"}),
            "come to a screening": (address("screening", self.vote), {"action": "come"}),
            "follow": (address("relate", other.username), {"action": "follow"}),
            "block": (address("relate", other.username), {"action": "block"}),
            "report": (address("report", other.username), {"reason": "spam"}),
            "new_list": (address("new_list"), {"name": "Another"}),
            "add to a list": (address("film_lists", popular.pk), {"add": own_list}),
            "add at the top": (address("list", own_list), {"action": "add", "film": popular.pk, "position": 1}),
            "leave_list": (address("leave_list", self.longest_list.pk), {}),
            "delete_list": (address("delete_list", own_list), {}),
            "restore_list": (address("restore_list"), {"copy": signed_copy(FilmList.objects.get(pk=own_list))}),
            "add_film": (address("add_film"), {"title_en": "Qzx Vbnq Wrtp", "year": 2001}),
            "settings": (address("settings"), {"display_name": "Someone"}),
            "switch_language": (address("switch_language"), {"language": "none"}),
            "revoke_token": (address("revoke_token"), {"token": 2**40}),
        }
        return [Request(Interface.FORM, f"post {name}", to, "POST", body) for name, (to, body) in posts.items()]

    def catalogue_api(self, turn, popular):
        addresses = {
            "openapi.json": api("openapi.json"),
            "search": api("search", q=popular.title_zh[:2]),
            "list_films": api("films"),
            "list_films, filtered": api("films", genre=1 + turn % 10, decade=1990, order="best", limit=100),
            "read_film": api(f"films/{popular.pk}"),
            "list_screenings": api("screenings", when="past"),
            "read_screening": api(f"screenings/{self.vote}"),
            "list_genres": api("genres"),
            "list_countries": api("countries"),
            "list_themes": api("themes"),
            "list_lists": api("lists"),
            "read_list": api(f"lists/{self.longest_list.pk}"),
            "list_entries": api(f"lists/{self.longest_list.pk}/films", limit=100),
        }
        return reading(Interface.API, addresses)

    def members_api(self, turn, followed):
        addresses = {
            "who_am_i": api("me"),
            "list_members": api("members"),
            "read_member": api("members/devoted"),
            "list_wishers": api(f"films/{self.popular[0]}/wishers"),
            "list_activity": api("activity"),
            "review_club_year": api(f"years/{year_to_review()}"),
            "review_member_year": api(f"members/devoted/years/{year_to_review()}"),
            "list_marks": api("marks"),
            "list_marks, filtered": api("marks", genre=1 + turn % 10, order="acclaimed", limit=100),
            "suggest_films": api("suggestions/films"),
            "suggest_people": api("suggestions/people"),
            "suggest_for_group": api("suggestions/group", member=followed),
            "predict": api("predictions", film=self.popular),
        }
        return reading(Interface.API, addresses)

    def list_writes(self, popular, other, own_list):
        path, film_list = api(f"lists/{own_list}"), FilmList.objects.get(pk=own_list)
        yield Request(Interface.API, "create_list", api("lists"), "POST", {"name": "Another"})
        yield Request(Interface.API, "change_list", path, "PATCH", {"name": "Renamed"})
        yield Request(Interface.API, "save_entry", f"{path}/films/{popular.pk}", "PATCH", {"position": 1})
        if entry := film_list.entries.first():
            yield Request(Interface.API, "remove_entry", f"{path}/films/{entry.film_id}", "DELETE")
        if not film_list.private:
            yield Request(Interface.API, "add_editor", f"{path}/editors/{other.username}", "PUT")
        yield Request(Interface.API, "remove_editor", f"{path}/editors/{other.username}", "DELETE")
        yield Request(Interface.API, "delete_list", path, "DELETE")

    def conversation(self, viewer, own_list):
        reply = own_reply(viewer, FilmList.objects.get(pk=own_list)).pk
        pages = {name: address(name) for name in ("notifications", "notification_settings", "mention_suggestions")}
        posts = {name: address(name, reply) for name in ("edit_reply", "delete_reply")}
        posts["reply_to_list"] = address("reply_to_list", own_list)
        posts["reply_to_review"] = address("reply_to_review", self.discussed.pk)
        posts["reply_to_screening"] = address("reply_to_screening", self.vote)
        written = {"subject": "review", "subject_id": self.discussed.pk, "text": "Yes"}
        calls = {name: api(name) for name in ("notifications", "notifications/settings")}
        calls["replies"] = api("replies", subject="review", subject_id=self.discussed.pk)
        return [
            *reading(Interface.PAGE, pages | {"link to a reply": address("reply", reply)}),
            *(Request(Interface.FORM, f"post {name}", to, "POST", {"text": "Yes"}) for name, to in posts.items()),
            *reading(Interface.API, calls),
            Request(Interface.API, "add_reply", api("replies"), "POST", written),
            Request(Interface.API, "edit_reply", api(f"replies/{reply}"), "PATCH", {"text": "Yes"}),
            Request(Interface.API, "delete_reply", api(f"replies/{reply}"), "DELETE"),
            Request(Interface.API, "read_notifications", api("notifications/read"), "POST", {"ids": None}),
            Request(Interface.API, "notification switch", api("notifications/settings"), "PATCH", {"vote": False}),
        ]

    def screening_writes(self, viewer, popular, obscure):
        hosted = own_screening(viewer)
        own, vote = api(f"screenings/{hosted.pk}"), api(f"screenings/{self.vote}")
        calls = {
            "propose_screening": (api("screenings"), "POST", {"starts": hosted.starts.isoformat(), "place": "Hall"}),
            "change_screening": (own, "PATCH", {"film": popular.pk}),
            "cancel_screening": (f"{own}/cancel", "POST"),
            "repeat_screening": (f"{own}/repeat", "POST"),
            "close_vote": (f"{own}/close-vote", "POST"),
            "answer_screening": (f"{vote}/answer", "PUT", {"coming": True}),
            "approve_film": (f"{own}/votes/{obscure.pk}", "PUT"),
            "withdraw_approval": (f"{own}/votes/{obscure.pk}", "DELETE"),
            "log_screening": (api(f"screenings/{self.screened}/viewing"), "PUT"),
        }
        return [
            Request(Interface.PAGE, "edit_screening", address("edit_screening", hosted.pk)),
            Request(Interface.FORM, "post cancel_screening", address("cancel_screening", hosted.pk), "POST"),
            *(Request(Interface.API, name, *call) for name, call in calls.items()),
        ]

    def classic(self):
        addresses = {f"films_for_you, {method}": address("films_for_you", method=method) for method in Method}
        addresses |= {
            "people_for_you, pearson": address("people_for_you", method=Method.PEARSON),
            "people_for_you, cosine": address("people_for_you", method=Method.COSINE),
            "suggest_films, pearson": api("suggestions/films", method=Method.PEARSON),
            "predict, cosine": api("predictions", film=self.popular, method=Method.COSINE),
        }
        return reading(Interface.CLASSIC, addresses)

    def admin_requests(self, turn):
        """Every list, searched and filtered, and the forms of the rows that have the most attached to them."""
        addresses = {"index": address("admin:index"), "merge": address("admin:catalog_mergedfilm_add")}
        addresses["setup"] = address("setup")
        addresses["Chat set-up"] = address("chat_setup")
        addresses["Jellyfin set-up"] = address("jellyfin_setup")
        for model, model_admin in admin.site._registry.items():
            name, queries = model._meta.model_name, [{}, {"q": "love"}] if model_admin.search_fields else [{}]
            for query in queries + ADMIN_QUERIES.get(name, []):
                addresses[" ".join([name, *query, query.get("q", "")]).strip()] = address(changelist(model), **query)
        typical, popular = self.typical[turn % len(self.typical)], self.popular[turn % len(self.popular)]
        addresses |= {
            "change film": address("admin:catalog_film_change", popular),
            "change member": address("admin:accounts_member_change", typical.pk),
            "change list": address("admin:ratings_filmlist_change", self.longest_list.pk),
            "change mark": address("admin:ratings_mark_change", typical.marks.public()[0].pk),
        }
        leaving = {"typical": typical, "most marks": Member.objects.filter(username="devoted").first() or typical}
        deletions = {kind: address("admin:accounts_member_delete", member.pk) for kind, member in leaving.items()}
        return reading(Interface.ADMIN, addresses) + [
            Request(Interface.FORM, f"post delete member, {kind}", to, "POST", {"post": "yes"})
            for kind, to in deletions.items()
        ]

    def left_out(self):
        """The pages, API routes and admin lists that are neither timed nor named as skipped."""
        asked = [*self.requests(None, 0), *self.requests(self.typical[0], 0), *self.admin_requests(0)]
        routes = {
            *(name for name in get_resolver().reverse_dict if isinstance(name, str)),
            *(f"{method.upper()} {path}" for path, methods in description()["paths"].items() for method in methods),
            *map(changelist, admin.site._registry),
        }
        skipped = " ".join(SKIPPED.values()).split()
        untimed = routes - {one.route for one in asked}
        return sorted(route for route in untimed if not {route.split()[-1], route.replace(" ", ":")} & set(skipped))


def changelist(model):
    return f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"
