from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.utils.text import capfirst
from django.views.decorators.http import require_POST, require_safe

from moviesite.accounts.requests import MemberRequest, SiteRequest
from moviesite.catalog.models import Film
from moviesite.conversation.models import subjects_visible_to
from moviesite.conversation.replies import count_replies
from moviesite.conversation.wording import name_of
from moviesite.db.prepared import LARGEST_ID
from moviesite.pages.cards import cards_for
from moviesite.pages.navigation import film_or_404, page_of, previous_page
from moviesite.ratings.models import Mark, Review
from moviesite.ratings.reviews import ReviewOrder, Reviews, vote

REVIEWS_ON_FILM_PAGE = 5


@require_safe
def reviews(request: SiteRequest, film_id: int) -> HttpResponse:
    film = film_or_404(request, film_id)
    order = next((order for order in ReviewOrder if order == request.GET.get("order")), ReviewOrder.USEFUL)
    if request.htmx:
        return render(request, "parts/reviews.html", first_reviews(request, film, order))
    readable = Reviews(request.user)
    page = page_of(request, readable.of_film(film, order))
    shown = readable.read(list(page))
    count_replies(request.user, shown)
    context = {"film": film, "order": order, "page": page, "reviews": shown, "cards": cards_for(request.user, [film])}
    return render(request, "pages/reviews.html", context)


def first_reviews(request: SiteRequest, film: Film, order: ReviewOrder) -> dict[str, Any]:
    readable = Reviews(request.user)
    review_ids = readable.of_film(film, order)
    shown = readable.read(review_ids[:REVIEWS_ON_FILM_PAGE])
    count_replies(request.user, shown)
    return {"film": film, "order": order, "reviews": shown, "review_count": len(review_ids), "in_place": True}


@require_safe
def review(request: SiteRequest, review_id: int) -> HttpResponse:
    viewer = request.user
    found = get_object_or_404(subjects_visible_to(viewer)["review"].select_related("member", "film"), pk=review_id)
    context = {
        "review": found,
        "heading": capfirst(name_of(found, viewer.pk)),
        "mark": Mark.objects.visible_to(viewer).filter(pk=found.mark_id).first(),
        "votes": next(iter(Reviews(viewer).read([found.pk])), None),
        "cards": cards_for(viewer, [found.film]),
    }
    return render(request, "pages/review.html", context)


@require_POST
@login_required
def vote_on(request: MemberRequest, review_id: int) -> HttpResponse:
    review = review_or_404(request, review_id)
    vote(request.user, review, useful=request.POST.get("useful") == "true")
    if request.htmx:
        return render(request, "parts/reviews.html#vote", {"review": review_or_404(request, review_id)})
    return HttpResponseRedirect(previous_page(request, review.film.get_absolute_url()))


def review_or_404(request: MemberRequest, review_id: int) -> Review:
    if review_id > LARGEST_ID or not (found := Reviews(request.user).read([review_id])):
        raise Http404
    return found[0]
