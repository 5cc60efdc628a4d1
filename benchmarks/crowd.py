"""Simulated members who rate and browse over HTTP, and remember what the site told them it had saved."""

import html
import random
import re
import secrets
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks.live_site import expect

RATING = "rating"
# In a hundred requests. A rating also redraws the live regions of the page that it is made on, as in a browser.
MIX = {
    RATING: 30,
    "/films/{film}/": 30,
    "/": 10,
    "/search/?q=film+no.+{film}": 8,
    "/for-you/": 5,
    "/films/": 5,
    "/members/{name}/": 5,
    "/people/": 4,
    "/top250/": 3,
}
LIVE_REGION = re.compile(rb'data-live="([^"]+)"')
NO_ANSWER = 0


class Answer(NamedTuple):
    kind: str
    status: int
    began: float
    ended: float


class Browser:
    def __init__(self, site, member):
        from django.test import Client

        client, self.member, self.token = Client(), member, secrets.token_hex(16)
        client.force_login(member)
        self.cookies = f"sessionid={client.cookies['sessionid'].value}; csrftoken={self.token}"
        self.connection = HTTPConnection("127.0.0.1", site.port, timeout=60)

    def request(self, path, body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= {"Cookie": self.cookies, "X-CSRFToken": self.token}
        try:
            self.connection.request("GET" if body is None else "POST", path, body, headers)
            response = self.connection.getresponse()
            return response.status, response.read()
        except (OSError, HTTPException):
            self.connection.close()
            return NO_ANSWER, b""

    def upload(self, path, content):
        head = '--cut\r\nContent-Disposition: form-data; name="file"; filename="ratings.csv"\r\n\r\n'
        body = f"{head}{content}\r\n--cut--\r\n".encode()
        return self.request(path, body, Content_Type="multipart/form-data; boundary=cut")[0]

    def post(self, path, **form):
        return self.request(path, urlencode(form).encode(), Content_Type="application/x-www-form-urlencoded")[0]


class Rater(Browser):
    def __init__(self, site, member, film_ids):
        super().__init__(site, member)
        self.film_ids, self.random = film_ids, random.Random(member.pk)
        self.answers, self.live = [], []
        self.acknowledged = {}  # for each film, the scores that may rightly be stored

    def act(self, kind=None):
        kind = kind or self.random.choices(list(MIX), list(MIX.values()))[0]
        # The lower ids come up more often, so that members meet on the same films.
        film_id, began = self.film_ids[int(len(self.film_ids) * self.random.random() ** 3)], time.monotonic()
        status = self.rate(film_id) if kind == RATING else self.browse(kind, film_id)
        self.answers.append(Answer(kind, status, began, time.monotonic()))
        return status

    def browse(self, kind, film_id):
        status, page = self.request(kind.format(film=film_id, name=self.member.username))
        self.live = [html.unescape(address.decode()) for address in dict.fromkeys(LIVE_REGION.findall(page))]
        return status

    def rate(self, film_id):
        score = self.random.randint(1, 10)
        form = urlencode({"action": "rate", "score": score, "live": self.live}, doseq=True).encode()
        status, _reply = self.request(
            f"/films/{film_id}/mark/", form, Content_Type="application/x-www-form-urlencoded", HX_Request="true"
        )
        if status == 200:
            self.acknowledged[film_id] = {score}
        elif status == NO_ANSWER and film_id in self.acknowledged:  # It may or may not have been stored.
            self.acknowledged[film_id].add(score)
        return status

    def lost(self):
        stored = dict(self.member.marks.values_list("film", "score"))
        return sum(stored.get(film_id) not in scores for film_id, scores in self.acknowledged.items())


class Crowd:
    def __init__(self, site, members):
        from moviesite.catalog.models import Film

        film_ids = list(Film.objects.order_by("pk").values_list("pk", flat=True))
        self.raters = [Rater(site, member, film_ids) for member in members]

    @contextmanager
    def busy(self, pause=0):
        """Each member sends a request `pause` seconds after the last answer. The list is filled at the end."""
        over, answers = threading.Event(), []

        def keep_acting(rater):
            rater.answers = []
            while not over.wait(pause):
                if rater.act() == NO_ANSWER:
                    over.wait(0.2)

        threads = [threading.Thread(target=keep_acting, args=[rater]) for rater in self.raters]
        for thread in threads:
            thread.start()
        try:
            yield answers
        finally:
            over.set()
            for thread in threads:
                thread.join()
            answers.extend(answer for rater in self.raters for answer in rater.answers)

    def check_ratings(self):
        """Returns a line to print."""
        from moviesite.ratings.models import FilmScore, Mark
        from moviesite.ratings.totals import site_total

        lost = sum(rater.lost() for rater in self.raters)
        acknowledged = sum(len(rater.acknowledged) for rater in self.raters)
        expect(acknowledged, "No rating was acknowledged")
        expect(not lost, f"{lost} of {acknowledged} acknowledged ratings are lost")
        counts = [
            Mark.objects.public().rated().count(),
            sum(FilmScore.objects.values_list("count", flat=True)),
            site_total().count,
        ]
        expect(len(set(counts)) == 1, f"Marks, film scores and the site's total disagree: {counts}")
        return f"All {acknowledged:,} acknowledged ratings are stored, and site scores agree with the marks."
