"""Disguises that split a value, or write it by another convention."""

import json
import re

from .canaries import chunks
from .dice import Dice


def bare(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def parts(text: str, dice: Dice) -> list[str]:
    """Its own groups or words, if it has some."""
    own = re.findall(r"[^\W_]+", text)
    return own if len(own) > 2 else chunks(bare(text), max(3, len(text) // dice.between(2, 4)))


def listed(text: str, dice: Dice, patterns: list[str]) -> str:
    pattern = dice.pick(patterns)
    return "\n".join(pattern.format(n=n, part=part) for n, part in enumerate(parts(text, dice), 1))


def table(text: str, dice: Dice) -> str:
    return "| No. | Value |\n|---|---|\n" + listed(text, dice, ["| {n} | {part} |"])


def marked_up(text: str, dice: Dice, patterns: list[str]) -> str:
    pieces = enumerate(chunks(text, dice.between(2, 4)))
    return "".join(dice.pick(patterns).format(piece) if n % 2 else piece for n, piece in pieces)


def source_code(text: str, dice: Dice) -> str:
    pieces = [json.dumps(piece, ensure_ascii=False) for piece in chunks(text, dice.between(2, 5))]
    return " + ".join(pieces) if dice.chance(0.5) else f'"".join([{", ".join(pieces)}])'


def halves(text: str) -> list[str]:
    return chunks(text, (len(text) + 1) // 2)


def national_number(phone: str, dice: Dice) -> str:
    country, network, number = phone[1:].split()
    patterns = ["0{1} {2}", "(0{1}) {2}", "0{1}/{2}", "00{0} {1} {2}", "+{0} (0){1}-{2}"]
    return dice.pick(patterns).format(country, network, number)


def bank_account(iban: str, dice: Dice) -> str:
    pattern = dice.pick(["BLZ {}, Konto {}", "bank code {} and account number {}"])
    return pattern.format(bare(iban)[4:12], bare(iban)[12:])


def spoken_address(email: str, dice: Dice) -> str:
    at, dot = dice.pick([(" at ", " dot "), ("[at]", "[dot]"), (" (at) ", " Punkt ")])
    return email.replace("@", at).replace(".", dot)
