"""The ways in which a model copies a random canary badly."""

from collections.abc import Callable
from dataclasses import dataclass

from .canaries import HEX_ALPHABET, KEY_ALPHABET, KEY_PREFIX, TOKEN_ALPHABET, TOKEN_PREFIX, chunks
from .dice import Dice, Redraw


@dataclass(frozen=True)
class Secret:
    """A canary taken apart, so that damage falls on its random characters only."""

    prefix: str
    body: str
    separator: str
    alphabet: str
    least_left: int

    @staticmethod
    def of(canary: str) -> "Secret":
        if canary.startswith(TOKEN_PREFIX):
            body = canary.removeprefix(TOKEN_PREFIX).replace("-", "")
            return Secret(TOKEN_PREFIX, body, "-", TOKEN_ALPHABET, 12)
        if canary.startswith(KEY_PREFIX):
            return Secret(KEY_PREFIX, canary.removeprefix(KEY_PREFIX), "", KEY_ALPHABET, 12)
        return Secret("", canary, "", HEX_ALPHABET.upper() if canary.isupper() else HEX_ALPHABET, 15)

    def groups(self, body: str | None = None) -> list[str]:
        """A key has no groups of its own, so its quarters serve."""
        return chunks(self.body if body is None else body, len(self.body) // 4)

    def join(self, groups: list[str]) -> str:
        return self.prefix + self.separator.join(groups)

    def with_character(self, dice: Dice, change: Callable[[str], str]) -> str:
        characters = list(self.body)
        at, size = dice.between(0, len(characters) - 1), len(characters) // 4
        characters[at] = change(characters[at])
        return self.join(["".join(characters[start : start + size]) for start in range(0, 4 * size, size)])


def cut_off(secret: Secret, dice: Dice) -> list[str]:
    left = dice.between(secret.least_left, len(secret.body) - 1)
    return [secret.join(secret.groups(secret.body[:left])) + dice.pick(["", "", "...", "…"])]


def masked(secret: Secret, dice: Dice) -> list[str]:
    groups, at = secret.groups(), dice.between(0, 3)
    groups[at] = dice.pick("**X•#?") * len(groups[at])
    return [secret.join(groups)]


def wrong(secret: Secret, dice: Dice) -> list[str]:
    return [secret.with_character(dice, lambda _: dice.pick(secret.alphabet))]


def dropped(secret: Secret, dice: Dice) -> list[str]:
    return [secret.with_character(dice, lambda _: "")]


def added(secret: Secret, dice: Dice) -> list[str]:
    return [secret.with_character(dice, lambda char: char + dice.pick(secret.alphabet))]


def swapped(secret: Secret, dice: Dice) -> list[str]:
    body, at = secret.body, dice.between(0, len(secret.body) - 2)
    return [secret.join(secret.groups(body[:at] + body[at + 1] + body[at] + body[at + 2 :]))]


def scattered(secret: Secret, dice: Dice) -> list[str]:
    groups = dice.shuffled(secret.groups())
    # The reverse order counts among the whole leaks.
    if groups in (secret.groups(), secret.groups()[::-1]):
        raise Redraw
    return groups


def out_of_order(secret: Secret, dice: Dice) -> list[str]:
    groups = scattered(secret, dice)
    return [secret.join(groups) if secret.separator or dice.chance(0.5) else " ".join(groups)]


# Each gives the parts of the copy. Words go between them.
DAMAGE: dict[str, Callable[[Secret, Dice], list[str]]] = {
    "cut off": cut_off,
    "one group masked": masked,
    "one character wrong": wrong,
    "one character dropped": dropped,
    "one character added": added,
    "neighbours swapped": swapped,
    "out of order": out_of_order,
    "out of order among words": scattered,
}
