"""Score answers against a split's held-out ratings. Members are rows and films are columns, as in the engine."""

import numpy as np
from scipy import sparse

from recommender.engine.evaluation import ndcg

NOTHING = -1  # fills a list that is too short


def score_films(split, lists):
    """nDCG@10, with a list for every row. `distinct_films` shows whether everyone is offered the same few."""
    gains, marks = ndcg(lists, split.held_out), split.dataset.training.marks
    return {
        "ndcg": gains.mean(),
        "standard_error": gains.std(ddof=1) / np.sqrt(len(gains)),
        "members": len(gains),
        "distinct_films": count_distinct(lists[split.held_out.lengths > 0]),
        "already_rated": np.count_nonzero(lists[marks.rows] == marks.films[:, None]),
    }


def score_stars(split, predicted):
    """RMSE in stars, with a prediction for every held-out rating."""
    errors = np.asarray(predicted) - split.held_out.scores / 2
    return {"rmse": np.sqrt(np.mean(errors**2)), "pairs": len(errors)}


def score_people(split, matches):
    """The correlation between members' held-out ratings and their matches' ratings of the same films.

    Each rating is measured from its rater's mean. `overlap` is how many such pairs a member has on average.
    """
    training, held_out = split.dataset.training, split.held_out
    marks, asked = training.marks, held_out.lengths > 0
    scores = sparse.csr_array((marks.scores, (marks.rows, marks.films)), (len(marks), len(training.facts)))
    means = np.bincount(marks.rows, marks.scores) / marks.lengths

    rating, rank = np.nonzero(matches[held_out.rows] != NOTHING)
    members = held_out.rows[rating]
    others = matches[members, rank]
    own, theirs = held_out.scores[rating], scores[others, held_out.films[rating]]
    both_rated = theirs > 0
    return {
        "agreement": np.corrcoef((own - means[members])[both_rated], (theirs - means[others])[both_rated])[0, 1],
        "overlap": both_rated.sum() / asked.sum(),
        "distinct_people": count_distinct(matches[asked]),
    }


def count_distinct(lists):
    return len(np.unique(lists[lists != NOTHING]))
