from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from moviesite.accounts.requests import MemberRequest
from moviesite.exports.formats import FORMATS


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
    kind = FORMATS[format_name]
    disposition = content_disposition_header(as_attachment=True, filename=kind.file_name(request.user))
    return HttpResponse(kind.write(request.user), kind.content_type, headers={"Content-Disposition": disposition})
