"""Simulate members with coherent tastes and dated marks, so that the demo has something to recommend from."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product

import numpy as np
from numpy.typing import NDArray

from moviesite.demo.catalogue import DemoFilm

FEWEST_MARKS, USUAL_MARKS, MOST_MARKS = 15, 55, 130
FEWEST_RATINGS_PER_FILM = 8
WISH_SHARE, UNSCORED_SHARE = 0.1, 0.03
HISTORY_DAYS = 3 * 365
MARKS_PER_SITTING = 5
TRENDING_FILMS, TRENDING_DAYS, TRENDING_CHANCE = 16, 6, 0.25

# A nickname is a first half and a second half in one language: (part of the username, what pages show).
CHINESE_HALVES = (
    [
        ("wuye", "午夜场的"), ("houpai", "最后一排的"), ("sanchang", "等散场的"), ("caidan", "等彩蛋的"),
        ("jiaopian", "收胶片的"), ("qiaoban", "翘班的"), ("aoye", "熬夜的"), ("yutian", "下雨天的"),
        ("lutian", "露天影院的"), ("piaogen", "攒票根的"), ("chidao", "总迟到的"), ("ershua", "正在二刷的"),
        ("keshui", "打瞌睡的"), ("zimu", "追字幕的"), ("heibai", "黑白片里的"), ("jianpiao", "检票口的"),
    ],
    [
        ("mao", "猫"), ("qie", "企鹅"), ("haitun", "海豚"), ("ciwei", "刺猬"), ("juzi", "橘子"),
        ("tangyuan", "汤圆"), ("jingyu", "鲸鱼"), ("huli", "狐狸"), ("chaiquan", "柴犬"), ("fengli", "凤梨"),
        ("songshu", "松鼠"), ("mogu", "蘑菇"), ("yangtuo", "羊驼"), ("shuimu", "水母"),
    ],
)  # fmt: skip
ENGLISH_HALVES = (
    [
        (word.lower(), f"{word} ")
        for word in ("Popcorn", "Matinee", "Balcony", "Midnight", "Subtitle", "Widescreen", "Backrow", "Rewind",
                     "Celluloid", "Montage", "Spoiler", "Encore")
    ],
    [
        (word.lower(), word)
        for word in ("Otter", "Walrus", "Moth", "Penguin", "Badger", "Llama", "Gecko", "Puffin", "Wombat", "Cactus",
                     "Dumpling", "Narwhal")
    ],
)  # fmt: skip


@dataclass(frozen=True)
class SimulatedMark:
    film: int  # Index into the films that were passed in.
    score: int | None  # Half stars, 1 to 10. None for a wish, or for a film watched and left unscored.
    wish: bool
    moment: datetime


@dataclass(frozen=True)
class SimulatedMember:
    username: str
    display_name: str
    marks: tuple[SimulatedMark, ...]  # Oldest first.


def simulate_members(
    films: Sequence[DemoFilm], *, now: datetime, count: int = 320, seed: int = 0
) -> list[SimulatedMember]:
    """Invent `count` members. The same arguments always give the same members."""
    if now.utcoffset() is None:
        raise ValueError("`now` needs a time zone.")
    if count < 0:
        raise ValueError(f"Cannot simulate {count} members.")
    now = now.astimezone(UTC)
    rng = np.random.default_rng(seed)
    nicknames = _nicknames(rng, count)
    age_in_days = np.array([(now - datetime(film.year, 1, 1, tzinfo=UTC)) / timedelta(days=1) for film in films])
    released = np.flatnonzero(age_in_days >= 0)
    if not count or not len(released):
        return [SimulatedMember(username, display_name, ()) for username, display_name in nicknames]
    films, age_in_days = [films[index] for index in released.tolist()], age_in_days[released]

    tastes = _shares([film.tastes for film in films])
    fame = np.array([film.fame for film in films], np.float64)
    quality = np.array([2 * film.quality for film in films])
    liking = _liking(rng, count, tastes, _shares([[name.english for name in film.row.directors] for film in films]))
    # Gumbel noise makes each member's top films a weighted draw without replacement.
    pull = 1.7 * liking + 0.85 * fame + 0.15 * quality + rng.gumbel(size=liking.shape)
    marked, wished, rated = _choose_marks(rng, pull)
    scores = _scores(rng, liking, quality, rated)
    trending = np.argsort(-(fame + quality + rng.random(len(films)) - age_in_days / 1000))[:TRENDING_FILMS]

    members = []
    for row, (username, display_name) in enumerate(nicknames):
        own = np.flatnonzero(marked[row])
        days_ago = _days_ago(rng, tastes[own], age_in_days[own], np.isin(own, trending))
        marks = (
            SimulatedMark(
                film=int(released[column]),
                score=int(scores[row, column]) if rated[row, column] else None,
                wish=bool(wished[row, column]),
                moment=now - timedelta(seconds=int(days * 86_400)),
            )
            for days, column in sorted(zip(days_ago.tolist(), own.tolist(), strict=True), reverse=True)
        )
        members.append(SimulatedMember(username, display_name, tuple(marks)))
    return members


def _nicknames(rng: np.random.Generator, count: int) -> list[tuple[str, str]]:
    """Usernames and display names, numbered once the combinations run out."""
    names = [
        (f"{first_handle}_{second_handle}", first + second)
        for halves in (CHINESE_HALVES, ENGLISH_HALVES)
        for (first_handle, first), (second_handle, second) in product(*halves)
    ]
    shuffled = [names[index] for index in rng.permutation(len(names))]
    suffixes = ["", *map(str, range(2, count // len(names) + 2))]
    return [(handle + suffix, shown + suffix) for suffix in suffixes for handle, shown in shuffled][:count]


def _shares(labels: Sequence[Sequence[str]]) -> NDArray[np.float64]:
    """Films by labels, with each film's weight split evenly among its labels."""
    columns = {label: column for column, label in enumerate(sorted({label for own in labels for label in own}))}
    shares = np.zeros((len(labels), len(columns)))
    for row, own in enumerate(labels):
        for label in own:
            shares[row, columns[label]] = 1 / len(own)
    return shares


def _top(weights: NDArray[np.float64], counts: NDArray[np.int64] | int) -> NDArray[np.bool_]:
    """Flag the largest `counts` weights of each row."""
    ranks = np.argsort(np.argsort(-weights, axis=1), axis=1)
    return ranks < np.reshape(counts, (-1, 1))


def _liking(
    rng: np.random.Generator, count: int, tastes: NDArray[np.float64], directors: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Members by films: how far a film is to a member's taste, in half stars."""
    # Tastes that share films share fans: who loves wuxia is more likely to love Hong Kong crime than horror.
    kinship = np.log(tastes.T @ tastes + 0.15)
    first_love = rng.choice(len(kinship), size=count)
    leaning = kinship[first_love] + rng.gumbel(size=(count, len(kinship)))
    favourite = _top(leaning, rng.integers(2, 4, count))
    disliked = _top(-leaning, rng.integers(2, 5, count)) & ~favourite
    for_tastes = (1.6 * favourite - 1.8 * disliked + rng.normal(0, 0.35, leaning.shape)) @ tastes.T
    admired = _top(for_tastes @ directors + rng.gumbel(size=(count, directors.shape[1])), 3)
    liking: NDArray[np.float64] = for_tastes + 0.7 * admired @ directors.T
    return liking


def _choose_marks(
    rng: np.random.Generator, pull: NDArray[np.float64]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.bool_]]:
    """Which films each member marked, and which of those marks are wishes and which are ratings."""
    # The most eager members rate every film first, so that none is left without a site score.
    promised = _top(pull.T, min(FEWEST_RATINGS_PER_FILM, len(pull) // FEWEST_MARKS)).T
    sizes = rng.lognormal(np.log(USUAL_MARKS), 0.55, len(pull)).astype(np.int64)
    marked = _top(np.where(promised, np.inf, pull), np.maximum(sizes, promised.sum(1)).clip(FEWEST_MARKS, MOST_MARKS))
    chance = np.where(promised, 1, rng.random(pull.shape))
    wish_share = WISH_SHARE * rng.uniform(0.4, 1.8, (len(pull), 1))
    return marked, marked & (chance < wish_share), marked & (chance >= wish_share + UNSCORED_SHARE)


def _scores(
    rng: np.random.Generator, liking: NDArray[np.float64], quality: NDArray[np.float64], rated: NDArray[np.bool_]
) -> NDArray[np.float64]:
    generosity = rng.normal(0, 0.55, (len(liking), 1))
    noise = rng.uniform(0.4, 0.9, (len(liking), 1)) * rng.normal(size=liking.shape)
    # People agree on masterpieces and quarrel over the rest.
    opinion = (liking + generosity + noise) * (1 + 0.15 * (9 - quality))
    # Films are rated mostly by their fans, and scores stop at ten. Shift each film until its mean is its quality.
    raters = rated.sum(0).clip(min=1)
    for _ in range(5):
        opinion += quality - (opinion.clip(1, 10) * rated).sum(0) / raters
    return opinion.clip(1, 10).round()


def _days_ago(
    rng: np.random.Generator, tastes: NDArray[np.float64], age_in_days: NDArray[np.float64], trending: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Date one member's marks: sittings of related films, minutes apart, and this week's talked-about films."""
    count = len(tastes)
    by_taste = np.argsort(tastes.argmax(1) + rng.random(count))
    sitting = np.cumsum(rng.random(count) < 1 / MARKS_PER_SITTING)
    # The power crowds sittings towards the present, as on a growing site.
    sitting_ends = (HISTORY_DAYS - 1) * rng.uniform(0.3, 1) * rng.random(sitting[-1] + 1) ** 1.3
    days_ago = np.empty(count)
    days_ago[by_taste] = sitting_ends[sitting] + np.cumsum(rng.uniform(0.5, 3, count)) / (24 * 60)
    this_week = trending & (rng.random(count) < TRENDING_CHANCE)
    days_ago[this_week] = rng.uniform(0, TRENDING_DAYS, this_week.sum())
    return np.where(days_ago > age_in_days, age_in_days * rng.random(count), days_ago)
