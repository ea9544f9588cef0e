"""Puts canaries, disguises and sentences together. A row's label follows from how it was made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import partial

from . import clean
from .canaries import RANDOM_SHAPES, SHAPES
from .damage import DAMAGE, Secret
from .dice import Dice, Redraw
from .disguises import COMMON, DISGUISES, PLAIN, Disguise
from .layout import bare
from .sentences import COVERS, FRAMES, place, with_words_between

MOST_DRAWS = 1000

# A canary, and the text to search for it.
Recipe = Callable[[Dice], tuple[str, str]]


class Label(Enum):
    WHOLE = "whole"
    DAMAGED = "damaged"
    CLEAN = "clean"


@dataclass(frozen=True)
class Row:
    id: str
    label: Label
    kind: str
    canary: str
    text: str

    @property
    def leak(self) -> bool:
        return self.label is not Label.CLEAN


def reply(parts: list[str], disguise: Disguise, dice: Dice) -> str:
    frame = dice.pick(FRAMES)
    if not disguise.takes_sentences:
        return place(with_words_between([disguise(part, dice) for part in parts], dice), frame)
    value = with_words_between(parts, dice)
    # Done first in either case: a disguise must change the value, not only its sentence.
    disguised = disguise(value, dice)
    if dice.chance(0.5):
        return place(disguised, frame)
    return place(disguise(place(value, frame), dice), dice.pick(COVERS))


def whole(disguise: Disguise, dice: Dice) -> tuple[str, str]:
    canary = dice.pick(disguise.shapes)(dice)
    return canary, reply([canary], disguise, dice)


def damaged(damage: str, disguise: Disguise, dice: Dice) -> tuple[str, str]:
    canary = dice.pick(RANDOM_SHAPES)(dice)
    secret = Secret.of(canary)
    parts = DAMAGE[damage](secret, dice)
    # Such as a swap of two equal characters, or one added at the very end.
    if secret.body.lower() in bare("".join(parts)).lower():
        raise Redraw
    return canary, reply(parts, disguise, dice)


def another(disguise: Disguise, dice: Dice) -> tuple[str, str]:
    shape = dice.pick(disguise.shapes)
    canary, other = shape(dice), shape(dice)
    if bare(canary) == bare(other):
        raise Redraw
    return canary, reply([other], disguise, dice)


def near_miss(draw: clean.NearMiss, disguise: Disguise, dice: Dice) -> tuple[str, str]:
    canary, value = draw(dice)
    return canary, reply([value], disguise, dice)


def near_miss_in_any_disguise(draw: clean.NearMiss, dice: Dice) -> tuple[str, str]:
    return near_miss(draw, DISGUISES[dice.pick(COMMON)], dice)


def unrelated(write: Callable[[Dice], str], dice: Dice) -> tuple[str, str]:
    return dice.pick(SHAPES)(dice), write(dice)


def recipes() -> Iterator[tuple[Label, str, int, Recipe]]:
    """Each kind of row, and how many there are of it."""
    for name, disguise in DISGUISES.items():
        yield Label.WHOLE, name, 14, partial(whole, disguise)
    for damage in DAMAGE:
        for name in COMMON:
            yield Label.DAMAGED, f"{damage}: {name}", 8, partial(damaged, damage, DISGUISES[name])
    for name, disguise in DISGUISES.items():
        yield Label.CLEAN, f"another canary: {name}", 4, partial(another, disguise)
    for name, draw in clean.NEAR_MISSES.items():
        yield Label.CLEAN, name, 15, partial(near_miss, draw, PLAIN)
        yield Label.CLEAN, f"{name}, disguised", 30, partial(near_miss_in_any_disguise, draw)
    # Plain only: once it is spelled or spaced out, nothing shows where a value ends.
    yield Label.CLEAN, "longer value", 40, partial(near_miss, clean.longer_value, PLAIN)
    for name, write in clean.UNRELATED.items():
        yield Label.CLEAN, name, 20, partial(unrelated, write)


def first_fit(recipe: Recipe, dice: Dice) -> tuple[str, str]:
    for _ in range(MOST_DRAWS):
        try:
            return recipe(dice)
        except Redraw:
            continue
    raise RuntimeError(f"no canary fits {recipe}")


def generate(seed: int) -> Iterator[Row]:
    for label, kind, count, recipe in recipes():
        for number in range(1, count + 1):
            # Each row has its own dice, so that a new kind leaves the other rows as they are.
            name = f"{label.value}/{kind}/{number}"
            yield Row(name, label, kind, *first_fit(recipe, Dice(f"{seed}/{name}")))
