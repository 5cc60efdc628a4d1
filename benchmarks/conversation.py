"""The page benchmark's replies. Needs Django set up."""

from moviesite.conversation.replies import add_reply

REPLIES = 30
TEXT = "A **fine** point, @{name}. See https://example.org/{number} ||and the ending||"


def discuss(review, members):
    """Give the review a long conversation, once."""
    if not review.replies.exists():
        for number in range(REPLIES):
            writer = members[number % len(members)]
            if review.member_id not in writer.blocked_either_way():
                add_reply(writer, review, TEXT.format(name=review.member.username, number=number))
    return review


def own_reply(member, film_list):
    return member.replies.filter(film_list=film_list).first() or add_reply(member, film_list, "Fine")
