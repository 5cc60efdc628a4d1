from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Member
from moviesite.pages.cards import cards_for
from moviesite.pages.navigation import page_of
from moviesite.pages.views.comparison import match_card
from moviesite.pages.views.relations import relation_between
from moviesite.ratings.models import Mark

FOLLOWS_SHOWN = 12


@require_safe
def member(request: HttpRequest, username: str) -> HttpResponse:
    member, viewer = get_object_or_404(Member, username=username, is_active=True), request.user
    relation = relation_between(viewer, member)
    if relation.blocked:
        return render(request, "pages/member_blocked.html", {"member": member, "relation": relation}, status=403)
    marks = member.marks.visible_to(viewer)
    status = Mark.Status.WISH if request.GET.get("show") == Mark.Status.WISH else Mark.Status.WATCHED
    page = page_of(request, marks.filter(status=status).newest_first().prefetch_related("film"))
    cards = cards_for(viewer, (mark.film for mark in page))
    for card, mark in zip(cards, page, strict=True):
        card.shown_mark = mark
    unseen = viewer.blocked_either_way() if viewer.is_authenticated else set()
    followed = Member.objects.filter(follows_received__member=member, is_active=True).exclude(pk__in=unseen)
    context = {
        "member": member,
        "relation": relation,
        "match": match_card(request, member),
        "status": status,
        "counts": dict(marks.values_list("status").annotate(Count("pk"))),
        "page": page,
        "cards": cards,
        "followed": followed.order_by("-follows_received__created")[:FOLLOWS_SHOWN],
    }
    return render(request, "pages/member.html", context)
