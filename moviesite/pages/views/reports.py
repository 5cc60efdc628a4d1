from typing import TypeVar

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Model, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest
from moviesite.errors import InputError
from moviesite.pages.account_forms import ReportForm
from moviesite.pages.navigation import read_or_post
from moviesite.pages.views.relations import member_or_404
from moviesite.ratings.models import Report
from moviesite.ratings.moderation import REPORTS_A_DAY, file_report

M = TypeVar("M", bound=Model)


@read_or_post
@login_required
def report(request: MemberRequest, username: str) -> HttpResponse:
    # A block, either way, does not shield a member from being reported.
    member = member_or_404(Member.objects.filter(is_active=True).exclude(pk=request.user.pk), username)
    mark = chosen(member.marks.visible_to(request.user).reviewed(), request.GET.get("mark"))
    film_list = None if mark else chosen(member.lists.visible_to(request.user), request.GET.get("list"))
    back = mark.film if mark else film_list or member
    draft = Report(reporter=request.user, member=member, mark=mark, film_list=film_list)
    form = ReportForm(request.POST if request.method == "POST" else None, instance=draft)
    if form.is_valid():
        try:
            file_report(draft)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Thank you. The admins will look at your report."))
            return redirect(back)
    return render(request, "pages/report.html", {"form": form, "report": draft, "back": back, "limit": REPORTS_A_DAY})


def chosen(rows: QuerySet[M], given_id: str | None) -> M | None:
    if given_id is None:
        return None
    try:
        return get_object_or_404(rows, pk=int(given_id))
    except ValueError as error:
        raise Http404 from error
