"""Walks of the whole URL map. Each gathers its faults, so that one run shows them all."""

import copy
import re
import time
from collections import Counter
from itertools import product
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import pytest
from django.apps import apps
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from moviesite.accounts.models import AccessPolicy, Follow, Member
from moviesite.accounts.services import follow
from moviesite.catalog.models import Film
from moviesite.conversation.models import Notification, Reply
from moviesite.pages.regions import Regions
from moviesite.ratings.models import Vote
from moviesite.ratings.services import rate_film
from tests.conftest import signed_in
from tests.pages.documents import Document
from tests.pages.sample_site import MARKUP, SECRET, SECRET_DAY, SampleSite
from tests.pages.url_map import addresses, is_admins, kind_of, routes, view_name

HTMX = {"HX-Request": "true"}
TYPED = f"{MARKUP}title"
HUGE = "9" * 30
ODD_VALUES = [HUGE, "-1", "²", "a\0b"]
NOT_IDS = {"key", "uidb36", "app_label", "name", "width", "avatar"}
FRAGMENTS = {"search_suggestions", "mention_suggestions"}
CSRF_TOKEN = re.compile(r'name="csrfmiddlewaretoken" value="\w+"')
# Data, examples, names, abbreviations, and what other sites call their buttons: the same in any language.
NOT_INTERFACE = re.compile(
    r"""\S*<blink>\S* | Heist | Bunny | (sleuth|doodle|tt)\d+ | Crime | Animation | admin | eleven
    | /\S+/backups | daomeng | dmkj | Nolan | Inception | http://\S+ | [\w.-]+\.(com|org|tv|csv|zip)[\w/.-]*
    | Simkl | Yamtrack | Criticker | Jellyfin | Discord | Slack | Telegram | Matrix | tgram:\S+ | matrixs:\S+
    | moviesite | English | Top | IMDb | Trakt | Letterboxd | MovieLens | MovieTweetings | NeoDB | Wikidata | Pearson
    | GroupLens | Excel | WebP | xlsx | zip | doumark-action | serve | demo | Your\ Ratings.*Export | [A-Z_]{2,}""",
    re.VERBOSE,
)


@pytest.fixture
def site(club, monkeypatch):
    monkeypatch.setattr(httpx.Client, "send", lambda *_, **__: pytest.fail("A page called another site."))
    site = SampleSite(club)
    site.add_secrets()
    return site


class Walker:
    """Someone's browser. Whatever a request changes is taken back, so that each finds the same site."""

    def __init__(self, site, who, language="en"):
        self.member = None if who == "visitor" else getattr(site, who)
        self.client = signed_in(self.member) if self.member else Client()
        self.client.raise_request_exception = False
        self.language, self.cookies = language, self.client.cookies

    def request(self, method, address, fields=None, *, headers=None, then=lambda: None):
        self.client.cookies = copy.deepcopy(self.cookies)
        with transaction.atomic():
            response = getattr(self.client, method)(
                address, fields, headers={"Accept-Language": self.language} | (headers or {})
            )
            response.afterwards = None if response.status_code == 500 else then()
            transaction.set_rollback(True)
        response.address, response.body = address, response.getvalue().decode(errors="replace")
        is_html = response.get("Content-Type", "").startswith("text/html") and response.body
        response.document = Document(response.body, address, TYPED) if is_html else None
        return response

    def get(self, address, **options):
        return self.request("get", address, **options)

    def explore(self, starts):
        """Those pages, and one of each other kind that their links and search forms lead to."""
        pages, kinds = [self.get(address) for address in starts], set(map(kind_of, starts))
        for page in [page for page in pages if page.document]:
            links = [] if is_admins(page.address) else [link for link in page.document.links if link.startswith("/")]
            searches = [form for form in page.document.forms if form.method == "get"]
            for link in links + [f"{urlsplit(form.address).path}?{urlencode(form.fields)}" for form in searches]:
                if kind_of(link) not in kinds:
                    kinds.add(kind_of(link))
                    pages.append(self.get(link))
        return pages


def site_map(site, *, admin=False):
    found = [*addresses(site.samples()), f"/search/suggestions/?{urlencode({'q': TYPED})}"]
    return [address for address in found if is_admins(address) == admin]


def submissions(site, pages):
    """Each button of each form: all of them where the address is a sample's, and elsewhere one of a kind."""
    samples, found = set(addresses(site.samples())), {}
    for page in pages:
        for form in page.document.forms if page.document else []:
            for fields in form.submissions() if form.method == "post" else []:
                path = urlsplit(form.address).path
                names = {name: value for name, value in fields.items() if name not in ("next", "private", "live")}
                found.setdefault((path in samples and path, kind_of(form.address, names)), (form.address, fields))
    return list(found.values())


def faults_of_any_reply(response):
    if response.status_code >= 500:
        yield f"status {response.status_code}: {response.exc_info and response.exc_info[1]!r}"
    if not response.document:
        return
    if "<blink" in response.body:
        yield "markup that is not escaped"
    policy = response.get("Content-Security-Policy", "")
    if "default-src 'self'" not in policy or "unsafe" in policy:
        yield f"a lax policy: {policy}"
    if any("src" not in script and "json" not in script.get("type", "") for script in response.document.all("script")):
        yield "an inline script"
    for tag, attributes in response.document.elements:
        if any(name.startswith(("on", "hx-on")) or "javascript:" in value for name, value in attributes.items()):
            yield f"script in an attribute of {tag}"


def faults_of_a_page(response):
    yield from faults_of_any_reply(response)
    is_whole = response.document and view_name(response.address) not in FRAGMENTS
    if is_whole and (count := len(response.document.all("h1"))) != 1:
        yield f"{count} h1"


def secrets_in(response):
    return [secret for secret in (SECRET, SECRET_DAY.isoformat()) if secret in response.body]


def english_in(response):
    texts = response.document.texts if response.document else []
    options = {option.get("value", "").replace("_", " ") for option in response.document.all("option")} if texts else ()
    return {text for text in texts if text not in options and re.search("[A-Za-z]{2}", NOT_INTERFACE.sub("", text))}


def assert_none(check, responses):
    faults = [f"{one.request['REQUEST_METHOD']} {one.address}: {fault}" for one in responses for fault in check(one)]
    assert not faults, "\n".join(dict.fromkeys(faults))


def test_an_address_that_cannot_be_filled_fails_the_walk():
    with pytest.raises(AssertionError, match="needs a sample"):
        addresses({})


def test_every_page_is_sound_and_shows_markup_as_text(site):
    pages = Walker(site, "owner").explore(site_map(site)) + Walker(site, "admin").explore(site_map(site, admin=True))

    assert_none(faults_of_a_page, pages)
    assert_none(secrets_in, [page for page in pages if is_admins(page.address)])
    shown = " ".join(text for page in pages if page.document for text in page.document.texts)
    assert {field for field in site.fields if f"{MARKUP}{field}" not in shown} == set()
    assert SECRET_DAY.isoformat() in shown


def test_chinese_pages_hold_no_english(site):
    visitor, owner, admin = (Walker(site, who, "zh-CN") for who in ("visitor", "owner", "admin"))
    pages = [*map(visitor.get, site_map(site)), *owner.explore(site_map(site))]
    # Django names permissions and the links between tables in English, which rules out the admin's other pages.
    pages += [admin.get(one) for one in site_map(site, admin=True) if not re.search("/(change|delete)/|/group/", one)]

    assert_none(faults_of_a_page, pages)
    assert_none(english_in, pages)
    assert english_in(Walker(site, "owner").get("/"))


def test_others_see_the_same_site_with_and_without_a_members_private_things(site, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    everywhere = [page.address for page in Walker(site, "owner").explore(site_map(site))]
    everywhere += [f"/films/?{urlencode({'tag': site.text(SECRET)})}", f"/lists/?q={SECRET}", f"/search/?q={SECRET}"]
    report = f"/members/{site.owner.username}/report/"
    everywhere += [f"{report}?{name}={pk}" for name in ("review", "list") for pk in site.samples()[f"{name}_id"]]
    everywhere = [address for address in everywhere if "format=" not in address]  # a download says when it was made
    walkers = [Walker(site, "visitor"), Walker(site, "friend")]

    def walk():
        return [walker.get(address) for walker in walkers for address in everywhere]

    def seen(page):
        return page.status_code, page.get("Location"), CSRF_TOKEN.sub("", page.body)

    with_secrets = walk()
    site.remove_secrets()
    differing = [one.address for one, other in zip(with_secrets, walk(), strict=True) if seen(one) != seen(other)]

    assert differing == []
    assert_none(faults_of_a_page, with_secrets)
    assert_none(secrets_in, [page for page in with_secrets if SECRET not in page.address])


@pytest.mark.parametrize("who", ["blocked", "blocker"])
def test_a_block_hides_all_that_a_member_wrote(site, who):
    def writings(page):
        return [field for field in ("bio", "review", "list", "note", "remark") if f"blink&gt;{field}" in page.body]

    pages = Walker(site, who).explore(site_map(site))

    assert_none(faults_of_a_page, pages)
    assert_none(writings, pages)
    assert_none(secrets_in, pages)
    assert writings(Walker(site, "friend").get(site.owner.get_absolute_url()))


def path_to_owner(model):
    """The lookup that leads from a row to the member whose it is, if it is anyone's."""
    if model is Member:
        return "pk"
    if model is Film:  # Whoever added it, it is everyone's.
        return None
    links = [field for field in model._meta.fields if field.many_to_one and field.related_model is not model]
    links.sort(key=lambda field: field.related_model is not Member)
    return next((f"{link.name}__{path}" for link in links if (path := path_to_owner(link.related_model))), None)


def what_is_not_theirs(member):
    """A function that reads everyone else's rows, and the films that there are now."""
    member_id = member.pk if member else 0
    rows = {
        model: model.objects.exclude(**{path: member_id})
        for model in apps.get_models()
        if (path := path_to_owner(model))
    }
    rows[Follow] = rows[Follow].exclude(other=member_id)  # which a block ends
    rows[Vote] = rows[Vote].exclude(review__member=member_id)  # which go with their review
    rows[Reply] = rows[Reply].exclude(review__member=member_id).exclude(film_list__member=member_id)  # likewise
    del rows[Notification]  # which are there to tell of what others do
    rows[Film] = Film.objects.filter(pk__lte=Film.objects.latest("pk").pk)
    queries = {model: found.order_by("pk").query.sql_with_params() for model, found in rows.items()}

    def read():
        with connection.cursor() as cursor:
            return {model: cursor.execute(*query) and cursor.fetchall() for model, query in queries.items()}

    return read


def test_nobody_changes_what_is_not_theirs(site):
    offered = submissions(site, Walker(site, "owner").explore(site_map(site)))
    offered += submissions(site, Walker(site, "friend").explore(site_map(site)))
    offered = list({repr(one): one for one in offered}.values())
    regions = [
        f"{name}?film={site.secret_film.pk}&list={site.samples()['list_id'][-1]}" for name in Regions(None).builders
    ]
    posts = [(address, fields, headers) for address, fields in offered for headers in (None, HTMX)]
    posts += [(address, {"post": "yes", "useful": "true"}, None) for address in site_map(site)]
    posts += [(f"/films/{site.film.pk}/mark/", {"action": "skip", "live": region}, HTMX) for region in regions]

    for who in ("visitor", "friend", "blocked", "blocker"):
        walker = Walker(site, who)
        read = what_is_not_theirs(walker.member)
        before = read()
        replies = [
            walker.request("post", address, fields, headers=headers, then=read) for address, fields, headers in posts
        ]

        assert_none(faults_of_any_reply, replies)
        assert_none(secrets_in, [one for one, post in zip(replies, posts, strict=True) if SECRET not in repr(post)])
        assert_none(
            lambda reply, rows=before: [model for model in rows if reply.afterwards[model] != rows[model]], replies
        )

    # The same requests do work for the one whose things they are.
    owner, read = Walker(site, "owner"), what_is_not_theirs(None)
    before, replies = read(), [owner.request("post", address, fields, then=read) for address, fields in offered]
    assert_none(faults_of_any_reply, replies)
    changed = {model.__name__ for reply in replies for model in before if reply.afterwards[model] != before[model]}
    assert changed >= {"Member", "Mark", "Tag", "Vote", "FilmList", "ListEntry", "Follow", "Block", "HistoryImport"}


def test_the_admins_pages_are_for_admins(site):
    def is_let_in(reply):
        is_sent_away = reply.status_code == 403 or re.match("/(admin|accounts)/login/", reply.get("Location", ""))
        return [] if is_sent_away else [reply.status_code]

    everywhere = [address for address in site_map(site, admin=True) if view_name(address) != "admin:logout"]
    for walker, method in product([Walker(site, "visitor"), Walker(site, "blocked")], ["get", "post"]):
        assert_none(is_let_in, [walker.request(method, address, {"post": "yes"}) for address in everywhere])


def test_every_form_of_the_admin_can_be_sent(site):
    walker = Walker(site, "admin")
    offered = submissions(site, map(walker.get, site_map(site, admin=True)))
    replies = [walker.request("post", address, fields) for address, fields in offered]

    assert_none(faults_of_any_reply, replies)
    assert_none(secrets_in, replies)


def test_an_unknown_id_is_not_found(site):
    walker, samples, replies = Walker(site, "admin"), site.samples(), []
    for route in routes():
        # The one policy answers to any id.
        names = set() if route.model is AccessPolicy else set(route.parameters) - NOT_IDS
        for name, unknown in [*product(names, ["987654", HUGE]), *product(names & {"username"}, ["a\0b"])]:
            address = route.address(route.arguments(samples)[0] | {name: unknown})
            replies += [walker.get(address), walker.request("post", address, {"action": "follow"})]

    def is_found(reply):
        # The admin says so on its front page.
        expected = (302, 403, 404, 405) if is_admins(reply.address) else (404, 405)
        return [] if reply.status_code in expected else [reply.status_code]

    assert_none(is_found, replies)
    assert_none(faults_of_a_page, [reply for reply in replies if reply.status_code == 404])


def test_an_odd_value_in_any_field_is_no_server_error(site):
    walker, requests = Walker(site, "owner"), {}
    pages = walker.explore(site_map(site))
    sent = [
        ("get", urlsplit(page.address).path, {"page": "1"} | dict(parse_qsl(urlsplit(page.address).query)))
        for page in pages
        if page.status_code == 200
    ]
    sent += [("post", address, fields) for address, fields in submissions(site, pages)]
    for method, address, fields in sent:
        for name in fields:
            requests.setdefault((method, view_name(address), name), (method, address, fields, name))

    replies = [
        walker.request(method, address, fields | {name: value})
        for method, address, fields, name in requests.values()
        for value in ODD_VALUES
    ]
    assert_none(faults_of_any_reply, replies)


def test_more_rows_cost_no_page_more_queries(site):
    walkers = {False: Walker(site, "owner"), True: Walker(site, "admin")}
    everywhere = [page.address for page in walkers[False].explore(site_map(site)) if page.status_code == 200]
    everywhere += [route.address({}) for route in routes() if route.name.endswith("_changelist")]

    def cost(address):
        with CaptureQueriesContext(connection) as queries:
            page = walkers[is_admins(address)].get(address)
        return [query["sql"][:150] for query in queries], page.body.count("blink")

    def add_rows(numbers):
        for number in numbers:
            [film], member = site.add_films(1, first=number), site.club.cartoon_fans[number % 12]
            follow(site.owner, member)
            follow(member, site.owner)
            rate_film(site.friend, film, score=9)
            for author, subject in ((site.owner, film), (member, site.film)):
                site.report("", review=site.write_review(author, subject, site.text("review"), f"tag {number}"))
                site.make_list(author, site.text("list"), "").entries.create(film=film, position=3)
            site.list.entries.create(film=film, position=number)
            site.owner.imports.create(name=site.text("file"))
            site.add_admins_things(number)
        walkers[False].get(f"/search/?{urlencode({'q': TYPED})}")  # which brings the index up to date

    # A section costs queries once it shows. Explore names people and themes if their film is on its first page, and
    # a year's closest match takes three films.
    for member in site.club.cartoon_fans[3:9]:
        rate_film(member, site.film, score=8)
    add_rows([9, 10])
    few = {address: cost(address) for address in everywhere}
    add_rows(range(11, 15))
    many = {address: cost(address) for address in everywhere}

    dearer = [address for address in few if len(many[address][0]) > len(few[address][0])]
    assert not dearer, "\n".join(f"{one}: {Counter(many[one][0]) - Counter(few[one][0])}" for one in dearer)
    grown = {view_name(address) for address in few if many[address][1] > few[address][1]}
    assert grown >= {"film", "film_lists", "compare", "imports", "lists", "admin:ratings_mark_changelist"}
