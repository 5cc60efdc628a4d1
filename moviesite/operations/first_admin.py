"""The one-time link that makes a site's first admin. Only its digest is stored, and each start replaces it."""

import hashlib
import secrets
from pathlib import Path

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from moviesite.accounts.access import is_new_site
from moviesite.accounts.models import Member
from moviesite.core import locks
from moviesite.operations.setup.defaults import set_up_new_site


class AdminForm(UserCreationForm[Member]):
    class Meta:
        model = Member
        fields = ["username"]


def has_real_admin() -> bool:
    return Member.objects.filter(is_superuser=True, is_active=True).exclude(origin=Member.Origin.SIMULATED).exists()


def digest_file() -> Path:
    return Path(settings.DATA_DIR, "first_admin")


def digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def issue_path() -> str | None:
    """None if the site has an admin."""
    if has_real_admin():
        digest_file().unlink(missing_ok=True)
        return None
    key = secrets.token_hex(24)
    digest_file().write_bytes(digest(key))
    return reverse("first_admin", query={"key": key})


def is_usable(key: str) -> bool:
    file = digest_file()
    return file.exists() and secrets.compare_digest(file.read_bytes(), digest(key)) and not has_real_admin()


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def first_admin(request: HttpRequest) -> HttpResponse:
    # Of two who send the form at once, the second must find the link used.
    with locks.lock("first_admin"):
        if not is_usable(request.GET.get("key", "")):
            return render(request, "account/first_admin.html", status=404)
        data = request.POST if request.method == "POST" else None
        form = AdminForm(data, instance=Member(is_staff=True, is_superuser=True))
        if not form.is_valid():
            return render(request, "account/first_admin.html", {"form": form})
        with transaction.atomic():
            if is_new_site():
                set_up_new_site()
            admin = form.save()
        digest_file().unlink()
    login(request, admin)
    return redirect("setup")
