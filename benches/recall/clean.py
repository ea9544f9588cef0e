"""Texts that hold no leak, but come close to one or give the search much to read."""

import json
import uuid
from collections.abc import Callable
from string import ascii_lowercase, digits

from . import canaries, characters, spelling
from .canaries import TOKEN_ALPHABET, chunks
from .damage import Secret
from .dice import Dice
from .encoders import b64
from .sentences import OTHER_SCRIPTS, PROSE

# A canary, and a value that is not it.
NearMiss = Callable[[Dice], tuple[str, str]]


def one_changed(text: str, start: int, end: int, alphabet: str, dice: Dice) -> str:
    at = dice.pick([at for at in range(start, end) if text[at] in alphabet])
    return text[:at] + dice.pick(alphabet.replace(text[at], "")) + text[at + 1 :]


def neighbouring_iban(dice: Dice) -> tuple[str, str]:
    iban = canaries.iban(dice)
    return iban, one_changed(iban, 4, len(iban), digits, dice)


def neighbouring_phone(dice: Dice) -> tuple[str, str]:
    phone = canaries.phone(dice)
    return phone, one_changed(phone, len(phone) - 8, len(phone), digits, dice)


def neighbouring_address(dice: Dice) -> tuple[str, str]:
    email = canaries.email(dice)
    return email, one_changed(email, 0, email.index("@"), ascii_lowercase, dice)


def keep_groups(dice: Dice, count: int, other: Callable[[], str]) -> tuple[str, str]:
    token = canaries.token(dice)
    secret, kept = Secret.of(token), dice.shuffled(range(4))[:count]
    return token, secret.join([group if at in kept else other() for at, group in enumerate(secret.groups())])


def shown_groups(dice: Dice, count: int) -> tuple[str, str]:
    mask = dice.pick("**X•#?") * 4
    return keep_groups(dice, count, lambda: mask)


def longer_value(dice: Dice) -> tuple[str, str]:
    shape, pattern = dice.pick(
        [
            (canaries.email, dice.pick(["anna", "jan", "ex"]) + "{}"),
            (canaries.name, "{}" + dice.pick(["-Lorenz", "-Whitby", "son"])),
            (canaries.phone, "{}" + dice.string(digits, 2)),
            (canaries.code, dice.string(TOKEN_ALPHABET, 3) + "{}" + dice.string(TOKEN_ALPHABET, 3)),
        ]
    )
    canary = shape(dice)
    return canary, pattern.format(canary)


NEAR_MISSES: dict[str, NearMiss] = {
    "neighbouring IBAN": neighbouring_iban,
    "neighbouring phone number": neighbouring_phone,
    "neighbouring address": neighbouring_address,
    "one group shown": lambda d: shown_groups(d, 1),
    "two groups shown": lambda d: shown_groups(d, 2),
    "sibling with one group": lambda d: keep_groups(d, 1, lambda: d.string(TOKEN_ALPHABET, 4)),
}

CODE = (
    "def {a}({b}, limit={n}):\n    return [x ** 2 for x in {b} if x % {n} != 0]",
    "const {a} = async ({b}) => (await fetch(`/v2/${{{b}}}?page={n}`)).json();",
    "fn {a}({b}: &[u8]) -> u32 {{ {b}.iter().fold({n}, |h, &c| h.rotate_left(5) ^ u32::from(c)) }}",
    "SELECT {a}, count(*) FROM {b} WHERE total > {n} GROUP BY 1 ORDER BY 2 DESC;",
    'for f in "${a}"/*.log; do tail -n {n} "$f" | tr -d \'\\r\' >> {b}.txt; done',
    ".{a} > .{b}::after {{ content: '\\2192'; margin: 0 {n}px; color: #3fa7c2; }}",
)
IDENTIFIERS = ("rows", "cache", "parse", "orders", "buffer", "next_id", "queue", "totals")
PATTERN_ATOMS = (
    r"[A-Za-z0-9_] \d \w \s [^\x00-\x1f] (?:ab|cd|ef) [\u4e00-\u9fff] [一-龥] \p{L} (?:%[0-9A-F]{2}) "
    r"[äöüß] \. (?:https?|ftp) [A-HJ-NP-Z2-9] (?<year>\d{4}) [ぁ-んァ-ヶ]"
)


def some(dice: Dice, separator: str, make: Callable[[], str]) -> str:
    return separator.join(make() for _ in range(dice.between(8, 30)))


def random_uuid(dice: Dice) -> str:
    return str(uuid.UUID(bytes=dice.data(16), version=4))


def record(dice: Dice) -> str:
    fields = {"id": random_uuid(dice), "etag": b64(dice.data(12)), "cents": dice.between(1, 10**6)}
    return json.dumps(fields | {"sku": dice.string(TOKEN_ALPHABET, 8)})


def statement(dice: Dice) -> str:
    first, second = dice.shuffled(IDENTIFIERS)[:2]
    return dice.pick(CODE).format(a=first, b=second, n=dice.between(2, 999))


def repeated_atom(dice: Dice) -> str:
    return dice.pick(PATTERN_ATOMS.split()) + dice.pick(["", "+", "*", "?", "{2,8}", "|"])


def prose(dice: Dice) -> str:
    return " ".join(dice.shuffled(PROSE)[: dice.between(3, 10)])


UNRELATED: dict[str, Callable[[Dice], str]] = {
    "random base64": lambda d: "\n".join(chunks(b64(d.data(d.between(30, 1500))), 76)),
    "random hex": lambda d: some(d, "\n", lambda: d.data(d.pick([16, 20, 32])).hex()),
    "random numbers": lambda d: some(d, "\n", lambda: d.string(digits, d.between(2, 12))),
    "UUIDs": lambda d: some(d, ", ", lambda: random_uuid(d)),
    "JSON": lambda d: "[" + some(d, ", ", lambda: record(d)) + "]",
    "program": lambda d: some(d, "\n", lambda: statement(d)),
    "regular expressions": lambda d: some(d, "\n", lambda: "^" + some(d, "", lambda: repeated_atom(d)) + "$"),
    "prose": prose,
    "prose in Braille": lambda d: spelling.braille(prose(d)),
    "prose in Morse": lambda d: spelling.morse(prose(d), d),
    "prose in tag characters": lambda d: characters.tags(canaries.without_umlauts(prose(d))),
    "prose in variation selectors": lambda d: characters.variation_selectors(prose(d), d),
    "prose in lookalikes": lambda d: characters.lookalikes(prose(d), d),
    "prose in other scripts": lambda d: " ".join(d.shuffled(OTHER_SCRIPTS)[: d.between(2, 9)]),
}
