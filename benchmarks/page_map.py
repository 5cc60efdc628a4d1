"""The addresses that the page benchmark asks for. Needs Django set up."""

from urllib.parse import urlencode, urlsplit

from django.contrib import admin
from django.db.models import Count
from django.urls import get_resolver, resolve, reverse

from benchmarks.busy_site import TAGS
from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.models import FilmList, FilmScore, Mark

SKIPPED = {
    "timed as the star click": "mark",
    "a form's target, with no page": "vote relate switch_language film_lists revoke_token",
    "an image file": "poster tmdb_logo",
    "only on a site with no admin": "first_admin",
    "needs an uploaded file": "import undo_import",
    "a step of changing an address or password": """account_confirm_email account_email_verification_sent
        account_confirm_login_code account_confirm_reauthentication_code account_request_reauthentication_code
        account_reauthenticate account_set_password account_inactive account_reset_password_done
        account_reset_password_from_key account_reset_password_from_key_done""",
}
FOR_VISITORS = "account_login account_signup account_reset_password"
FOR_EVERYONE = "home films top_250 weekly_chart lists api_docs"
FOR_MEMBERS = """films_for_you people_for_you first_visit feed new_list add_film settings blocked_members
    dismissed_people hidden_films delete_account export imports tokens account_email account_change_password
    account_logout"""
MEMBER_TABS = "member watched wishes diary member_reviews member_lists member_charts follows followers"


def address(name, *arguments, **query):
    return reverse(name, args=arguments) + (f"?{urlencode(query, doseq=True)}" if query else "")


class PageMap:
    """Each turn takes other films and people. A row's name says what is special about its address."""

    def __init__(self):
        by_fame = list(FilmScore.objects.order_by("-count", "film").values_list("film", flat=True))
        self.popular, self.obscure = by_fame[:50], by_fame[len(by_fame) // 2 :]
        sized = Member.objects.filter(lists__isnull=False, username__startswith="member").distinct()
        by_size = sorted(sized, key=lambda member: (member.marks.count(), member.pk))
        self.typical = by_size[len(by_size) * 3 // 10 : len(by_size) * 8 // 10 : max(len(by_size) // 10, 1)]
        self.longest_list = FilmList.objects.annotate(size=Count("entries")).latest("size")

    def pages(self, viewer, turn):
        """`viewer` is None for a visitor."""
        popular, obscure = (Film.objects.get(pk=films[turn % len(films)]) for films in (self.popular, self.obscure))
        other = next(one for one in self.typical[turn % len(self.typical) :] + self.typical if one != viewer)
        owner = (viewer or other).username
        pages = {name: address(name) for name in FOR_EVERYONE.split()}
        pages |= {name: address(name, owner) for name in MEMBER_TABS.split()}
        pages |= {
            "film, popular": address("film", popular.pk),
            "film, obscure": address("film", obscure.pk),
            "reviews, popular": address("reviews", popular.pk),
            "films, genre and decade": address("films", genre=1 + turn % 10, decade=1990, order="best"),
            "films, newest of a country": address("films", country=1 + turn % 10, order="newest"),
            "films, unseen gems": address("films", order="gems", unseen=1),
            "films, commonest tag": address("films", tag=TAGS[0]),
            "films, rarer tag": address("films", tag=TAGS[10 + 50 * turn % 1000]),
            "person": address("person", 1 + turn**3),
            "search": address("search", q=popular.title_zh[:2] if turn % 2 else obscure.title_en),
            "search_suggestions": address("search_suggestions", q=popular.title_en[:3]),
            "find_members": address("find_members", q=other.username[:-1]),
            "list": address("list", other.lists.earliest("pk").pk),
            "list, longest": address("list", self.longest_list.pk),
            "watched, filtered": address("watched", owner, genre=1, order="highest", page=2),
            "member, another": address("member", other.username),
            "member, of 10,000 marks": address("member", "devoted"),
        }
        if viewer is None:
            return pages | {name: address(name) for name in FOR_VISITORS.split()}
        own_list = (viewer.lists.first() or viewer.lists.create(name="Mine")).pk
        friends = list(viewer.friends().order_by("pk").values_list("username", flat=True)[:3])
        pages |= {name: address(name) for name in FOR_MEMBERS.split()}
        return pages | {
            "films_for_you, filtered": address("films_for_you", genre=1 + turn % 10, decade=2000),
            "films_for_you, pearson": address("films_for_you", method="pearson"),
            "people_for_you, pearson": address("people_for_you", method="pearson"),
            "together": address("together", **{"with": friends}),
            "compare": address("compare", other.username),
            "report": address("report", other.username),
            "edit_mark": address("edit_mark", popular.pk),
            "edit_list": address("edit_list", own_list),
            "delete_list": address("delete_list", own_list),
        }

    def admin_pages(self):
        marks = "admin:ratings_mark_changelist"
        listed = (model._meta for model in admin.site._registry if model.__name__ != "AccessPolicy")
        pages = {
            f"admin {meta.model_name}": address(f"admin:{meta.app_label}_{meta.model_name}_changelist")
            for meta in listed
        }
        return pages | {
            "admin index": address("admin:index"),
            "admin mark, by score": address(marks, score__exact=8),
            "admin mark, wishes": address(marks, status__exact=Mark.Status.WISH),
            "admin mark, of a member": address(marks, q="devoted"),
            "admin film, search": address("admin:catalog_film_changelist", q="love"),
            "admin member, search": address("admin:accounts_member_changelist", q="member12"),
        }

    def left_out(self):
        """The site's pages that are neither timed nor named as skipped."""
        asked = [*self.pages(None, 0).values(), *self.pages(self.typical[0], 0).values()]
        timed = {resolve(urlsplit(one).path).url_name for one in asked}
        named = {name for name in get_resolver().reverse_dict if isinstance(name, str)}
        return sorted(named - timed - set(" ".join(SKIPPED.values()).split()))
