"""Read what the simulated members write. The text is model-written, and names films by their Chinese titles."""

from dataclasses import dataclass

from moviesite.demo.catalogue import read_table
from moviesite.sources.builtin import entries

# The scores, in half stars, with which each verdict may appear: the most fitting first.
VERDICTS = {"praise": (10, 9, 8), "mixed": (6, 7, 5), "let_down": (3, 4, 2, 1, 5)}


@dataclass(frozen=True)
class DemoReview:
    film: str
    scores: tuple[int, ...]
    spoiler: bool
    text: str


@dataclass(frozen=True)
class DemoTag:
    chinese: str
    english: str
    fits: frozenset[str]  # Tastes, genres and titles.


@dataclass(frozen=True)
class DemoList:
    name: str
    description: str
    notes: dict[str, str]  # By title, in the list's order. Most are empty.


def read_reviews() -> list[DemoReview]:
    return [
        DemoReview(row["film"], VERDICTS[row["verdict"]], bool(row["spoiler"]), row["text"])
        for row in read_table("reviews.csv")
    ]


def read_tags() -> list[DemoTag]:
    return [DemoTag(row["chinese"], row["english"], frozenset(entries(row["fits"]))) for row in read_table("tags.csv")]


def read_lists() -> list[DemoList]:
    return [
        DemoList(row["name"], row["description"], dict(entry.partition("=")[::2] for entry in entries(row["films"])))
        for row in read_table("lists.csv")
    ]


def read_bios() -> list[tuple[str, str]]:
    """Each bio's taste and text."""
    return [(row["taste"], row["text"]) for row in read_table("bios.csv")]
