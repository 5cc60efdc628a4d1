import pytest
from django.test import Client

from moviesite.accounts.tokens import make_token


class Script(Client):
    """Calls the API as a program would: JSON, no CSRF token, and a personal token if it has a member."""

    def __init__(self, member=None, **options):
        self.secret = member and make_token(member, f"script {member.tokens.count()}", **options)
        super().__init__(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.secret}"} if member else {})

    def read(self, path, **query):
        response = self.get(f"/api/v1/{path}", query)
        assert response.status_code == 200, response.content
        return response.json()

    def items(self, path, **query):
        return self.read(path, **query)["items"]

    def save(self, film, **changes):
        return self.patch(f"/api/v1/marks/{film.pk}", changes, "application/json")


def refusal(response):
    error = response.json()["error"]
    assert set(error) == {"code", "message", "fields"}
    assert error["message"]
    return response.status_code, error["code"], *(problem["field"] for problem in error["fields"])


@pytest.fixture
def script(mei):
    return Script(mei)


@pytest.fixture
def visitor(db):
    return Script()
