from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Model, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest
from moviesite.catalog.models import Film
from moviesite.conversation.models import Reply, Subject
from moviesite.conversation.moderation import report_reply
from moviesite.conversation.replies import html_of
from moviesite.core.errors import InputError
from moviesite.pages.navigation import id_from, read_or_post
from moviesite.pages.views.relations import member_or_404
from moviesite.ratings.models import FilmList, Report
from moviesite.ratings.moderation import REPORTS_A_DAY, file_report

M = TypeVar("M", bound=Model)


class ReportForm(forms.ModelForm[Report]):
    class Meta:
        model = Report
        fields = ["reason", "note"]
        widgets = {"note": forms.Textarea({"rows": 4})}
        labels = {"note": _("Anything the admins should know (optional)")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        may_spoil = self.instance.review is not None or self.instance.subject == Report.Subject.REPLY
        reasons = [choice for choice in Report.Reason.choices if may_spoil or choice[0] != Report.Reason.SPOILER]
        self.fields["reason"] = forms.ChoiceField(label=_("What is wrong?"), choices=reasons, widget=forms.RadioSelect)


@read_or_post
@login_required
def report(request: MemberRequest, username: str) -> HttpResponse:
    # A block, either way, does not shield a member from being reported.
    member = member_or_404(username, Member.objects.filter(is_active=True).exclude(pk=request.user.pk))
    review = chosen(member.reviews.public(), request.GET.get("review"))
    film_list = None if review else chosen(member.lists.public(), request.GET.get("list"))
    replies = Reply.objects.filter(member=member).on_subjects_open_to(request.user.pk, ())
    reply = None if review or film_list else chosen(replies, request.GET.get("reply"))
    notes = member.list_entries.contributed().filter(film__listed=True).exclude(note="")
    entry = None if review or film_list or reply else chosen(notes, request.GET.get("note"))
    # What the block hides is not shown here either.
    is_blocked = member.pk in request.user.blocked_either_way()
    back: Member | Film | Subject = member if is_blocked else review.film if review else film_list or member
    draft = Report(reporter=request.user, member=member, review=review, film_list=film_list, entry=entry)
    if entry and not is_blocked and FilmList.objects.visible_to(request.user).contains(entry.film_list):
        back = entry.film_list
    shown_reply = None
    if reply:
        draft.subject = Report.Subject.REPLY
        if Reply.objects.visible_to(request.user).contains(reply):
            back, shown_reply = reply.subject, html_of(reply, request.user.blocked_either_way())
    form = ReportForm(request.POST if request.method == "POST" else None, instance=draft)
    if form.is_valid():
        try:
            report_reply(draft, reply) if reply else file_report(draft)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Thank you. The admins will look at your report."))
            return redirect("home") if is_blocked else redirect(back)
    context = {"form": form, "report": draft, "back": back, "limit": REPORTS_A_DAY, "is_blocked": is_blocked}
    return render(request, "pages/report.html", context | {"shown_reply": shown_reply})


def chosen(rows: QuerySet[M], given_id: str | None) -> M | None:
    return None if given_id is None else get_object_or_404(rows, pk=id_from(given_id))
