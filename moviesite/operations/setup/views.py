from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from moviesite.accounts.invitations import link_of
from moviesite.accounts.models import AccessPolicy, Member, SiteName
from moviesite.accounts.requests import MemberRequest, link_to
from moviesite.accounts.site_name import rename_site
from moviesite.catalog.models import Film
from moviesite.core import locks
from moviesite.core.errors import InputError
from moviesite.core.jobs import Job
from moviesite.corrections.settling import open_flags
from moviesite.imports.models import Upload
from moviesite.imports.tasks import run_upload
from moviesite.operations import workers
from moviesite.operations.models import CatalogueLoad, ReferenceDownload
from moviesite.operations.setup import tasks
from moviesite.operations.setup.access import superuser_required
from moviesite.operations.setup.defaults import club_invitation, renew_club_invitation
from moviesite.operations.setup.forms import SiteForm
from moviesite.pages.navigation import read_or_post
from moviesite.ratings.bursts import films_with_bursts
from moviesite.ratings.moderation import allow_burst
from moviesite.sources.wikidata import control as wikidata
from recommender.models import Precompute, ReferenceSet


@read_or_post
@superuser_required
def setup(request: MemberRequest) -> HttpResponse:
    action = request.POST.get("action", "")
    form = SiteForm(request.POST if action == "save" else None, initial=stored_choices())
    errors = {}
    if form.is_valid():
        save_choices(form)
        messages.success(request, _("Saved."))
        return redirect("setup")
    if request.method == "POST" and not form.is_bound:
        if action not in ACTIONS:
            raise BadRequest
        section, act = ACTIONS[action]
        try:
            act(request)
        except InputError as error:
            errors[section] = str(error)
        else:
            return redirect(reverse("setup", fragment=section))
    waiting = {"corrections": open_flags().count(), "bursts": films_with_bursts()}
    context = {"form": form, "errors": errors} | waiting | joining(request) | progress(request)
    return render(request, "setup/page.html", context)


def stored_choices() -> dict[str, Any]:
    policy, name = AccessPolicy.current(), SiteName.objects.values_list("name", flat=True).first()
    choices = {field: getattr(policy, field) for field in ("sign_up", "visitors_may_read", "members_may_invite")}
    return {"name": name or ""} | choices


@transaction.atomic
def save_choices(form: SiteForm) -> None:
    changes = {field: form.cleaned_data[field] for field in form.changed_data}
    if "name" in changes:
        rename_site(changes.pop("name"))
    AccessPolicy.objects.update_or_create(pk=AccessPolicy.ONLY_ROW, defaults=changes)
    if changes.get("sign_up") == AccessPolicy.SignUp.INVITED and not club_invitation():
        renew_club_invitation()


def download_references(request: MemberRequest) -> None:
    if not settings.GROUPLENS_URL:
        raise InputError(_("This site's settings rule out downloading from GroupLens."))
    if "accepts_terms" not in request.POST:
        raise InputError(_("Accept MovieLens's terms first."))
    tasks.start(ReferenceDownload)


def upload_references(request: MemberRequest) -> None:
    if not (file := request.FILES.get("file")):
        raise InputError(_("Choose a file."))
    upload = Upload.objects.create(file=file, name=file.name or "", language=get_language() or "")
    transaction.on_commit(partial(run_upload, upload.pk))


def count_burst(request: MemberRequest) -> None:
    try:
        film_id = int(request.POST.get("film", ""))
    except ValueError:
        raise BadRequest from None
    allow_burst(film_id)
    messages.success(request, _("Saved."))


# Each button's section of the page, and what it does.
ACTIONS: dict[str, tuple[str, Callable[[MemberRequest], object]]] = {
    "count": ("bursts", count_burst),
    "invite": ("invitation", lambda _request: renew_club_invitation()),
    "load": ("catalogue", lambda _request: tasks.start(CatalogueLoad)),
    "fetch": ("wikidata", lambda request: wikidata.start_download(request.POST.get("contact", ""))),
    "pause": ("wikidata", lambda _request: wikidata.pause_download()),
    "download": ("references", download_references),
    "upload": ("references", upload_references),
}


def joining(request: MemberRequest) -> dict[str, Any]:
    sign_up, invitation = AccessPolicy.current().sign_up, None
    link = link_to(request, reverse("account_signup")) if sign_up == AccessPolicy.SignUp.OPEN else ""
    if sign_up == AccessPolicy.SignUp.INVITED and (invitation := club_invitation()):
        link = link_of(request, invitation)
    return {
        "sign_up": sign_up,
        "invitation": invitation,
        "link": link,
        "has_public_url": bool(settings.PUBLIC_URL),
        "default_name": settings.SITE_NAME,
        "members": Member.objects.filter(is_active=True).count(),
    }


def progress(request: MemberRequest) -> dict[str, Any]:
    latest: dict[str, Job | None] = {
        "load": CatalogueLoad.objects.last(),
        "download": ReferenceDownload.objects.last(),
        "upload": Upload.objects.last(),
        "precompute": Precompute.objects.filter(state=Job.State.RUNNING).first() or Precompute.objects.last(),
    }
    status = wikidata.status()
    return latest | {
        "busy": {name: True for name, job in latest.items() if job and job.state in Job.UNFINISHED},
        "workers_run": all(map(locks.is_held, workers.QUEUES)),
        "films": Film.objects.listed().count(),
        "has_catalogue": Film.objects.filter(fame__isnull=False).exists(),
        "wikidata": status,
        "contact": request.POST.get("contact", status.contact or settings.PUBLIC_URL or request.user.email),
        "reference_sets": ReferenceSet.objects.order_by("pk"),
        "may_download": bool(settings.GROUPLENS_URL),
    }
