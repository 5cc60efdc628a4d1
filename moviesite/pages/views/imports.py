from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from moviesite.accounts.requests import MemberRequest
from moviesite.catalog.facts import fact_lines
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.imports.members import requests, settling
from moviesite.imports.members.choices import ChoicesForm
from moviesite.imports.members.preview import COUNTED, TO_CHECK, HistoryPreview
from moviesite.imports.members.report import LEFT_OUT, HistoryReport, rows_with
from moviesite.imports.models import CONFIRM, HistoryImport, Outcome
from moviesite.pages.navigation import id_from, page_of, read_or_post


@read_or_post
@login_required
def imports(request: MemberRequest) -> HttpResponse:
    error = ""
    if request.method == "POST":
        try:
            if (file := request.FILES.get("file")) is None:
                raise InputError(_("Choose a file first."))
            return redirect(requests.start_import(request.user, file, private="private" in request.POST))
        except InputError as refusal:
            error = str(refusal)
    context = {
        "page": page_of(request, request.user.imports.defer("preview").order_by("-pk")),
        "error": error,
        "megabytes": requests.MAX_MEGABYTES,
        "too_large": requests.too_large(),
    }
    return render(request, "pages/imports.html", context)


@read_or_post
@login_required
def one_import(request: MemberRequest, import_id: int) -> HttpResponse:
    job = get_object_or_404(request.user.imports, pk=import_id)
    if request.method == "POST":
        try:
            act_on(job, request.POST.dict())
        except InputError as error:
            messages.error(request, str(error))
        return redirect(request.get_full_path() if job.pk else "imports")
    if request.htmx:
        return (
            render(request, "pages/import.html#progress", {"job": job}) if job.is_busy else HttpResponseClientRefresh()
        )
    if job.is_waiting:
        context = {"job": job, "form": ChoicesForm(job)}
        return render(request, "pages/import.html", context | previewed(request, job))
    context = {"job": job, "report": HistoryReport.of(job)}
    return render(request, "pages/import.html", context | ({} if job.is_busy else left_out_rows(request, job)))


def act_on(job: HistoryImport, form: dict[str, Any]) -> None:
    if "cancel" in form:
        requests.cancel(job)
    elif "confirm" in form:
        requests.confirm(job, form)
    elif "reread" in form:
        requests.read_again(job, form)
    elif "question" in form:
        requests.answer(job, form["question"], form.get("answer", ""))
    elif (choice := form.get("film", "")) == "none":
        settling.leave_out(job, id_from(form.get("row", "")))
    else:
        settling.choose_film(job, id_from(form.get("row", "")), None if choice == "new" else id_from(choice))


def previewed(request: MemberRequest, job: HistoryImport) -> dict[str, Any]:
    if job.question != CONFIRM:
        return {}
    preview = HistoryPreview(**job.preview or {})
    tabs = [(kind, label, len(preview.to_check[kind])) for kind, label in TO_CHECK.items() if kind in preview.to_check]
    kinds = [kind for kind, _label, _count in tabs]
    shown = asked if (asked := request.GET.get("rows", "")) in kinds else next(iter(kinds), "")
    return {
        "preview": preview,
        "counts": [(kind, label, preview.counts.get(kind, 0)) for kind, label in COUNTED.items()],
        "tabs": tabs,
        "shown": shown,
        "page": page_of(request, preview.to_check.get(shown, [])),
    }


def left_out_rows(request: MemberRequest, job: HistoryImport) -> dict[str, Any]:
    tabs = {outcome: count for outcome in LEFT_OUT if (count := rows_with(job, outcome).count())}
    shown = next((outcome for outcome in tabs if outcome == request.GET.get("rows")), next(iter(tabs), None))
    if shown is None:
        return {}
    page = page_of(request, rows_with(job, shown))
    doubts = settling.doubts(job, page) if shown == Outcome.AMBIGUOUS else []
    films = Film.objects.prefetch_related("outside_ids").in_bulk({pk for doubt in doubts for pk in doubt.film_ids})
    facts = fact_lines(list(films.values()))
    questions = [(record, row, [(films[pk], facts[pk]) for pk in film_ids]) for record, row, film_ids in doubts]
    return {"tabs": tabs, "shown": shown, "page": page, "questions": questions}


@read_or_post
@login_required
def undo_import(request: MemberRequest, import_id: int) -> HttpResponse:
    job = get_object_or_404(request.user.imports, pk=import_id)
    if not job.can_be_undone:
        return redirect(job)
    if request.method == "POST":
        requests.start_undoing(job)
        return redirect(job)
    return render(request, "pages/import_undo.html", {"job": job, "report": HistoryReport.of(job)})
