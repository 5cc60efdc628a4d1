from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest, SiteRequest
from moviesite.accounts.services import find_members
from moviesite.conversation import replies
from moviesite.conversation.models import Reply, Subject, as_field, subjects_visible_to
from moviesite.conversation.wording import name_of
from moviesite.core.errors import InputError
from moviesite.pages import drafts
from moviesite.pages.conversation import form_context, limits_and_author, place_of
from moviesite.pages.navigation import id_from, read_or_post
from moviesite.web.forms import LinesField

MEMBERS_SUGGESTED = 6


class ReplyForm(forms.Form):
    text = LinesField(required=False)


def posted_text(request: SiteRequest) -> str:
    if not (form := ReplyForm(request.POST)).is_valid():
        raise InputError(str(form.errors["text"][0]))
    return str(form.cleaned_data["text"])


@require_safe
def reply(request: SiteRequest, reply_id: int) -> HttpResponse:
    if found := Reply.objects.visible_to(request.user).filter(pk=reply_id).first():
        return redirect(place_of(found, request.user))
    if request.user.is_authenticated:
        raise Http404
    return redirect_to_login(request.path)


@read_or_post
def reply_to(request: SiteRequest, kind: str, **subject_id: int) -> HttpResponse:
    member = request.user
    if not member.is_authenticated:
        return keep_for_sign_in(request)
    subject = subjects_visible_to(member)[kind].filter(pk=subject_id[f"{kind}_id"]).first()
    if subject is None:
        return unsaved(request, _("Not saved: what you are replying to is no longer here."))
    others = Reply.objects.filter(**as_field(subject)).published(member.blocked_either_way())
    # If that reply has gone meanwhile, this one stands on its own.
    answering = others.filter(pk=id_from(request.GET.get("to", ""))).first()
    context = form_context(member, subject) | {"answering": answering}
    if request.method != "POST":
        greeting = f"@{answering.member.username} " if answering and answering.parent_id else ""
        return show_form(request, subject, context | {"text": kept_text(request, member) or greeting})
    try:
        written = replies.add_reply(member, subject, posted_text(request), answering=answering)
    except InputError as error:
        return show_form(request, subject, context | {"text": request.POST.get("text", ""), "error": error})
    drafts.drop_draft(member, request.get_full_path())
    return redirect(place_of(written, member))


@read_or_post
def edit_reply(request: SiteRequest, reply_id: int) -> HttpResponse:
    member = request.user
    if not member.is_authenticated:
        return keep_for_sign_in(request)
    if (own := member.replies.visible_to(member).filter(pk=reply_id).first()) is None:
        return unsaved(request, _("Not saved: this reply is no longer here."))
    context = limits_and_author(member) | {"editing": own}
    if request.method != "POST":
        return show_form(request, own.subject, context | {"text": kept_text(request, member) or own.text})
    try:
        replies.edit_reply(own, posted_text(request))
    except InputError as error:
        return show_form(request, own.subject, context | {"text": request.POST.get("text", ""), "error": error})
    drafts.drop_draft(member, request.get_full_path())
    return redirect(place_of(own, member))


@require_POST
@login_required
def delete_reply(request: MemberRequest, reply_id: int) -> HttpResponse:
    """A member may take their words back even where they can no longer see them."""
    own = get_object_or_404(request.user.replies, pk=reply_id)
    is_in_sight = Reply.objects.visible_to(request.user).contains(own)
    back = f"{own.subject.get_absolute_url()}#replies" if is_in_sight else "home"
    own.delete()
    messages.success(request, _("Your reply is deleted."))
    return redirect(back)


@require_safe
@login_required
def mention_suggestions(request: MemberRequest) -> HttpResponse:
    members = find_members(request.user, request.GET.get("q", "")).exclude(pk=request.user.pk)
    return render(request, "parts/mention_choices.html", {"members": members[:MEMBERS_SUGGESTED]})


def show_form(request: SiteRequest, subject: Subject, context: dict[str, Any]) -> HttpResponse:
    context |= {"reply_url": request.get_full_path(), "subject": subject}
    if request.htmx and request.method != "POST":
        return render(request, "parts/reply_form.html", context | {"in_place": True})
    if answering := context.get("answering"):
        context["quoted"] = replies.html_of(answering, request.user.blocked_either_way())  # type: ignore[union-attr]
    return render(request, "pages/reply.html", context | {"about": name_of(subject, request.user.pk)})


def keep_for_sign_in(request: SiteRequest) -> HttpResponse:
    if (author := drafts.author_of(request.POST)) and (text := request.POST.get("text")):
        fields = QueryDict(mutable=True)
        fields["text"] = text
        if drafts.save_draft(author, request.get_full_path(), fields):
            messages.warning(request, _("You were signed out. Sign in again, and your reply will be waiting."))
    return redirect_to_login(request.get_full_path())


def kept_text(request: SiteRequest, member: Member) -> str:
    draft = drafts.find_draft(member, request.get_full_path())
    return draft.get("text", "") if draft else ""


def unsaved(request: SiteRequest, why: str) -> HttpResponse:
    """Not found, but with what was typed, so that it can be copied."""
    text = request.POST.get("text", "")
    return render(request, "pages/unsaved_reply.html" if text else "404.html", {"why": why, "text": text}, status=404)
