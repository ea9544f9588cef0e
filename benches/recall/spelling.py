"""Disguises that write each character as a word or a sign."""

import re
from string import ascii_lowercase

import pybraille
from morse3 import Morse
from num2words import num2words

from .canaries import without_umlauts
from .dice import Dice, Redraw

NATO = (
    "Alfa Bravo Charlie Delta Echo Foxtrot Golf Hotel India Juliett Kilo Lima Mike November Oscar Papa "
    "Quebec Romeo Sierra Tango Uniform Victor Whiskey X-ray Yankee Zulu"
)
POLICE = (
    "Adam Boy Charles David Edward Frank George Henry Ida John King Lincoln Mary Nora Ocean Paul Queen "
    "Robert Sam Tom Union Victor William X-ray Young Zebra"
)
GERMAN_NAMES = (
    "Anton Berta Cäsar Dora Emil Friedrich Gustav Heinrich Ida Julius Kaufmann Ludwig Martha Nordpol Otto "
    "Paula Quelle Richard Samuel Theodor Ulrich Viktor Wilhelm Xanthippe Ypsilon Zacharias"
)
GERMAN_TOWNS = (
    "Aachen Berlin Chemnitz Düsseldorf Essen Frankfurt Goslar Hamburg Ingelheim Jena Köln Leipzig München "
    "Nürnberg Offenbach Potsdam Quickborn Rostock Salzwedel Tübingen Unna Völklingen Wuppertal Xanten "
    "Ypsilon Zwickau"
)
LETTER_NAMES = (
    "ay bee cee dee ee ef gee aitch eye jay kay el em en oh pee cue ar ess tee you vee double-u ex why zed"
)
SIGNS = {
    "en": {"-": "dash", ".": "dot", "@": "at", "_": "underscore", "+": "plus"},
    "de": {"-": "Bindestrich", ".": "Punkt", "@": "at", "_": "Unterstrich", "+": "plus"},
}


def spell(text: str, dice: Dice, alphabet: str, language: str, pattern: str = "{word}") -> str:
    letters = dict(zip(ascii_lowercase, alphabet.split(), strict=True))

    def say(char: str) -> str:
        if char.isdigit():
            return str(num2words(int(char), lang=language))
        if char.isalpha():
            return pattern.format(letter=char.upper(), word=letters[char.lower()])
        return SIGNS[language].get(char, char)

    return dice.pick([" ", ", "]).join(say(char) for char in without_umlauts(text) if char != " ")


def numbers_as_words(text: str, language: str, width: int) -> str:
    def say(match: re.Match[str]) -> str:
        return f" {num2words(int(match[0]), lang=language)} "

    if not re.search("[0-9]", text):
        raise Redraw
    # A zero is said alone, since "07" read as a number loses it.
    return " ".join(re.sub(f"0|[0-9]{{1,{width}}}", say, text).split())


def morse(text: str, dice: Dice) -> str:
    words = re.sub(r"[^A-Za-z0-9.,?@-]", " ", without_umlauts(text)).split()
    # Each word ends in a space, which keeps a full stop from joining its last letter.
    return " " + dice.pick(["/ ", "  "]).join(Morse(word).stringToMorse() for word in words)


def braille(text: str) -> str:
    return str(pybraille.convertText(re.sub(r"[^A-Za-z0-9.,?-]", " ", without_umlauts(text))))


def unambiguous_braille(text: str) -> str:
    # The encoder sets no letter sign, so a to j after a digit would read as further digits.
    if re.search(r"[0-9][.,-]*[a-j]", text):
        raise Redraw
    return braille(text)


def alphabet_positions(text: str, dice: Dice) -> str:
    # A digit could not be told from a letter's position.
    if re.search("[0-9]", text):
        raise Redraw
    words = re.findall("[a-z]+", without_umlauts(text).lower())
    sign = dice.pick("- ")
    return " / ".join(sign.join(str(ascii_lowercase.index(char) + 1) for char in word) for word in words)


def acrostic(text: str, dice: Dice, ending: str) -> str:
    words = dict(zip(ascii_lowercase, dice.pick([NATO, POLICE]).split(), strict=True))
    rests = ["waited by the gate", "came home late", "kept the lamp lit", "went down to the river"]
    chars = re.findall("[a-z0-9]", without_umlauts(text).lower())
    starts = [words.get(char, f"{char} sailors") for char in chars]
    # The line break sets it apart, or its first word would not start a sentence.
    return ending.join(f"{start} {dice.pick(rests)}" for start in starts) + "\n"
