from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.pages import drafts
from moviesite.pages.cards import cards_for
from moviesite.pages.navigation import film_or_404, on_this_site, read_or_post
from moviesite.pages.notices import notify
from moviesite.pages.privacy import is_locked
from moviesite.pages.record_forms import RecordForm
from moviesite.pages.record_saving import save_record
from moviesite.ratings.records import contents_of, own_tags, public_tags, reviews_of
from moviesite.ratings.services import find_mark
from moviesite.web.reversing import url_for

TAGS_OFFERED = 8
NEW_REVIEW = "new"
LONGEST_ID = 19


@csrf_exempt  # `save_form` checks the token. Here, a refusal can give the member their text back.
@never_cache
@read_or_post
def edit_mark(request: MemberRequest, film_id: int) -> HttpResponse:
    if request.method != "POST":
        return open_form(request, film_id)
    author = drafts.author_of(request.POST)
    if author and author != request.user:
        return save_for_author(request, author, film_id)
    try:
        response = save_form(request, film_id)
        if author and response.status_code == 403:
            form = RecordForm(request.POST)
            form.add_error(None, _("Not saved yet: this form had expired. Press Save again."))
            return show_form(request, film_or_404(request, film_id), form, status=403)
    except Http404:
        return give_text_back(request, author, status=404)
    return response


@login_required
def open_form(request: MemberRequest, film_id: int) -> HttpResponse:
    """`?review=` is a review's id, or `new`. Without it, the latest is opened. A new one is about `?viewing=`."""
    film = film_or_404(request, film_id)
    mark = find_mark(request.user, film)
    reviews = {str(review.pk): review for review in reviews_of(mark)} if mark else {}
    wanted = request.GET.get("review") or next(reversed(reviews), NEW_REVIEW)
    if draft := drafts.find_draft(request.user, draft_name(film.pk, wanted)):
        return show_form(request, film, RecordForm(draft), is_draft=True)
    form = RecordForm.showing(mark, reviews.get(wanted), private=is_locked(request, film, mark))
    form.initial.setdefault("viewing", request.GET.get("viewing"))
    return show_form(request, film, form)


@csrf_protect
@login_required
def save_form(request: MemberRequest, film_id: int) -> HttpResponse:
    film, form = film_or_404(request, film_id), RecordForm(request.POST)
    try:
        if "cancel" in request.POST:
            notes = []
        elif form.is_valid():
            notes = save_record(request, request.user, film, form.cleaned_data)
        else:
            return show_form(request, film, form)
    except (InputError, ValidationError) as error:
        form.add_error(None, error if isinstance(error, ValidationError) else str(error))
        return show_form(request, film, form)
    name = draft_name(film_id, request.POST.get("review_id"))
    drafts.drop_draft(request.user, name)
    for note in notes:
        notify(request, note, saved_draft=name)
    return HttpResponseRedirect(way_back(request, film.pk))


def save_for_author(request: MemberRequest, author: Member, film_id: int) -> HttpResponse:
    """The member who wrote it is signed out, and someone else may be signed in."""
    back, review = way_back(request, film_id), request.POST.get("review_id", "")[:LONGEST_ID] or NEW_REVIEW
    if "cancel" in request.POST:
        return HttpResponseRedirect(back)
    if not drafts.save_draft(author, draft_name(film_id, review), request.POST):
        return give_text_back(request, author, status=413)
    if request.user.is_authenticated:
        messages.error(request, _("Not saved: that form belongs to another account. Its text is kept for them."))
        return HttpResponseRedirect(back)
    messages.error(request, _("Not saved yet: you were signed out. Sign in, and your text will be waiting."))
    return redirect_to_login(reverse("edit_mark", args=[film_id], query={"review": review, "next": back}))


def give_text_back(request: MemberRequest, author: Member | None, *, status: int) -> HttpResponse:
    context = {"text": author and request.POST.get("review"), "too_long": status == 413}
    return render(request, "pages/unsaved_review.html", context, status=status)


def show_form(
    request: MemberRequest, film: Film, form: RecordForm, *, is_draft: bool = False, status: int = 200
) -> HttpResponse:
    member = request.user
    context = {
        "film": film,
        "form": form,
        "author": drafts.author_token(member),
        "draft_name": draft_name(film.pk, form["review_id"].value()),
        "is_draft": is_draft,
        "back": way_back(request, film.pk),
        "offered_tags": dict.fromkeys([*own_tags(member, limit=TAGS_OFFERED), *public_tags(film, limit=TAGS_OFFERED)]),
        "today": timezone.localdate(),
    }
    if request.htmx:
        return render(request, "pages/edit_mark.html#form", context, status=status)
    return render(request, "pages/edit_mark.html", context | {"cards": cards_for(member, [film])}, status=status)


def draft_name(film_id: int, review_id: object) -> str:
    return f"{film_id}:{review_id or NEW_REVIEW}"


def way_back(request: MemberRequest, film_id: int) -> str:
    return on_this_site(request, request.POST.get("next") or request.GET.get("next", ""), url_for("film", film_id))


@require_safe
@login_required
def remove_mark(request: MemberRequest, film_id: int) -> HttpResponse:
    """Says what would go. Its button posts to `mark`."""
    film = film_or_404(request, film_id)
    mark = find_mark(request.user, film)
    context = {"film": film, "mark": mark, "contents": mark and contents_of(mark), "back": way_back(request, film.pk)}
    return render(request, "pages/remove_mark.html", context)
