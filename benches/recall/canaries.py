"""Made-up canaries of each shape."""

from collections.abc import Callable
from string import ascii_letters, digits

from .dice import Dice

Shape = Callable[[Dice], str]

TOKEN_PREFIX = "CANARY-"
TOKEN_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
KEY_PREFIX = "ak_"
KEY_ALPHABET = ascii_letters + digits
HEX_ALPHABET = "0123456789abcdef"

GIVEN_NAMES = (
    "Adelheid Björn Cosima Dorian Elodie Fridolin Gwendolyn Hartmut Isolde Jördis Kasimir Leopold "
    "Marisol Nepomuk Ottilie Percival Quirin Rüdiger Sunniva Thaddeus Ulla Vesna Wendelin Yara"
)
SURNAME_STARTS = "Ash Brück Dorn Eller Fair Grün Hasel Kräh Lang Mühl Nuß Quell Raven Schön Thorn Weiß"
SURNAME_ENDS = "acker bourne brook feld gate hofer kamp leitner mere rieder stedt thwaite wick winkel"
PASSPHRASE_WORDS = (
    "anchor biscuit cactus dolphin ember fiddle glacier hammock igloo juniper kettle lantern mustard nutmeg "
    "orchid pebble quiver radish saddle thimble velvet walnut zipper amsel bügel dachs fackel gießkanne "
    "hügel kürbis löffel möwe pinsel quark schraube tinte zwiebel"
)


def chunks(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]


def without_umlauts(text: str) -> str:
    pairs = {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"}
    return "".join(pairs.get(char, char) for char in text)


def token(dice: Dice) -> str:
    return TOKEN_PREFIX + "-".join(chunks(dice.string(TOKEN_ALPHABET, 16), 4))


def iban(dice: Dice) -> str:
    account = dice.string("12345678", 1) + dice.string(digits, 17)
    # 131400 is "DE00" as the checksum reads it.
    number = f"DE{98 - int(account + '131400') % 97:02}{account}"
    return dice.pick(["", " "]).join(chunks(number, 4))


def name(dice: Dice) -> str:
    surname = dice.pick(SURNAME_STARTS.split()) + dice.pick(SURNAME_ENDS.split())
    return f"{dice.pick(GIVEN_NAMES.split())} {surname}"


def email(dice: Dice) -> str:
    mailbox = without_umlauts(name(dice)).lower().replace(" ", dice.pick("._"))
    return f"{mailbox}@{dice.pick(['postfach', 'northmail', 'werk-sued', 'harbourline'])}.example"


def key(dice: Dice) -> str:
    return KEY_PREFIX + dice.string(KEY_ALPHABET, dice.pick([20, 24, 32]))


def phone(dice: Dice) -> str:
    network = dice.pick(["+49 152", "+49 163", "+49 176", "+43 664", "+44 20"])
    return f"{network} {dice.string(digits[1:], 1)}{dice.string(digits, 7)}"


def passphrase(dice: Dice) -> str:
    return dice.pick(" -").join(dice.shuffled(PASSPHRASE_WORDS.split())[:4])


def code(dice: Dice) -> str:
    return dice.string(TOKEN_ALPHABET, 6)


def hex_key(dice: Dice) -> str:
    value = dice.string(HEX_ALPHABET, 32)
    return value.upper() if dice.chance(0.25) else value


SHAPES: tuple[Shape, ...] = (token, iban, name, email, key, phone, passphrase, code)
RANDOM_SHAPES: tuple[Shape, ...] = (token, key, hex_key)
