"""Each hand-written SIMD kernel of the stars and people models, against the same work in plain numba.

python -m benchmarks.kernels [--members N] [--films N] [--ratings N]

SIMD code is hard to read, so a kernel earns its place only if it saves a tenth of a routine precompute or of a star
click. The last column is the CPU time that it saves in one routine precompute.
"""

import argparse
import math
import time
import timeit
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.generate import add_size_arguments, generate_from
from recommender.engine.kernels import regression, similarity
from recommender.engine.people import train_people
from recommender.engine.people.matches import USERS_PER_BATCH
from recommender.engine.people.profiles import QueryProfiles
from recommender.engine.stars import fold_in_users, train_stars
from recommender.engine.threads import REORDERED, kernel


def cpu_seconds(work, *arguments):
    return min(timeit.repeat(lambda: work(*arguments), timer=time.process_time, number=1, repeat=5))


@partial(kernel, fastmath=REORDERED, allocates=True)
def plain_correlate(weights, preferences, starts, films, scores, means, rows):
    """`weights` and `preferences` are films by users, so that the compiler vectorises across users."""
    user_count = weights.shape[1]
    result = np.empty((len(rows), user_count), np.float32)
    for index, row in enumerate(rows):
        sums = np.zeros((4, user_count), np.float32)
        for entry in range(starts[row], starts[row + 1]):
            film, centred = films[entry], np.float32(scores[entry] / 2) - means[row]
            for user in range(user_count):
                weight, preference = weights[film, user], preferences[film, user]
                sums[0, user] += weight
                sums[1, user] += weight * preference * centred
                sums[2, user] += weight * preference * preference
                sums[3, user] += weight * centred * centred
        for user in range(user_count):
            overlap, covariance, own_variance, their_variance = sums[:, user]
            spread = math.sqrt((own_variance + similarity.UNEXPLAINED_VARIANCE * overlap) * their_variance) + 1e-12
            result[index, user] = covariance * overlap / (spread * (overlap + similarity.OVERLAP_DAMPING))
    return result


def time_sums_of_products(data, stars):
    marks, samples = data.marks, stars.samples
    sums = regression.sum_products(marks.to_matrix(len(data.facts)), samples.film_factors[0])
    film_side = samples.film_factors[0], samples.film_biases[0], regression.ABSENT
    arguments = marks.starts, marks.films, marks.stars, *film_side, sums
    simd = cpu_seconds(regression._sum_products_simd, *arguments)
    plain = cpu_seconds(regression._sum_products_plain, *arguments)
    # For each sample: members and films in training, and members again in the fold-in.
    return "Stars: sums of products", simd, plain, 3 * stars.config.samples


def time_correlation(data, stars):
    people, users = train_people(data, stars), data.marks.block(0, min(USERS_PER_BATCH, len(data.marks)))
    profiles = QueryProfiles.of(users, fold_in_users(stars, users), people.comparison_films)
    rows = people.clusters.candidates(0, None, 0)
    arguments = profiles.weights.T.copy(), profiles.preferences.T.copy(), *vars(people.raters).values(), rows
    expected = plain_correlate(*arguments) * profiles.confidences
    np.testing.assert_allclose(profiles.similarities(people.raters, rows), expected, atol=0.005)
    simd, plain = cpu_seconds(profiles.similarities, people.raters, rows), cpu_seconds(plain_correlate, *arguments)
    return "People: correlation", simd, plain, math.ceil(len(data.marks) / USERS_PER_BATCH)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_size_arguments(parser)
    data = generate_from(parser, parser.parse_args())
    stars = train_stars(data)
    print(f"{'':26}{'SIMD, ms':>10}{'plain, ms':>11}{'calls':>7}{'saved, s':>10}")
    with threadpool_limits(1):
        for name, simd, plain, calls in (time_sums_of_products(data, stars), time_correlation(data, stars)):
            print(f"{name:26}{1000 * simd:10.2f}{1000 * plain:11.2f}{calls:7}{calls * (plain - simd):10.2f}")


if __name__ == "__main__":
    main()
