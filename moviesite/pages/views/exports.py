from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from moviesite.accounts.requests import MemberRequest
from moviesite.exports.formats import FORMATS
from moviesite.web.turns import turn


@require_safe
@login_required
def export(request: MemberRequest) -> HttpResponse:
    if "format" in request.GET:
        return download(request, request.GET["format"])
    marks = request.user.marks
    counts = {"mark_count": marks.count(), "letterboxd_count": marks.public().watched().count()}
    return render(request, "pages/export.html", counts)


def download(request: MemberRequest, format_name: str) -> HttpResponse:
    if format_name not in FORMATS:
        raise Http404
    with turn(request):
        file = FORMATS[format_name].download(request.user)
    disposition = content_disposition_header(as_attachment=True, filename=file.name)
    return HttpResponse(file.content, file.content_type, headers={"Content-Disposition": disposition})
