from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from moviesite.ratings.models import FilmList


def public_lists(request: HttpRequest) -> HttpResponse:
    return redirect("films")


def film_list(request: HttpRequest, list_id: int) -> HttpResponse:
    return redirect(get_object_or_404(FilmList.objects.visible_to(request.user), pk=list_id).member)
