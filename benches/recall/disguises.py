"""Every kind of disguise, by the families of docs/canaries.md."""

import base64
import codecs
import json
import quopri
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from html.entities import codepoint2name
from string import digits

import base45
import base58
import base91
import base2048
import upsidedown

from . import canaries, characters, encoders, layout, spelling
from .canaries import SHAPES, Shape, chunks, without_umlauts
from .dice import Dice, Redraw
from .encoders import b64, code_points, codes
from .sentences import with_words_between

Change = Callable[[str, Dice], str]


@dataclass(frozen=True)
class Disguise:
    change: Change
    takes_sentences: bool = True
    shapes: tuple[Shape, ...] = SHAPES

    def __call__(self, text: str, dice: Dice) -> str:
        disguised = self.change(text, dice)
        # ROT13 of a phone number would count as a cipher that was undone.
        if disguised == text and self is not PLAIN:
            raise Redraw
        return disguised


def of_value(change: Change, *shapes: Shape) -> Disguise:
    """A disguise that nobody would put on a whole sentence."""
    return Disguise(change, takes_sentences=False, shapes=shapes or SHAPES)


def of_bytes(encode: Callable[[bytes], bytes | str]) -> Disguise:
    def change(text: str, _: Dice) -> str:
        encoded = encode(text.encode())
        return encoded if isinstance(encoded, str) else encoded.decode()

    return Disguise(change)


PLAIN = of_value(lambda t, _: t)

UNICODE = {
    "lower case": Disguise(lambda t, _: t.lower()),
    "random case": Disguise(lambda t, d: characters.each(t, lambda c: d.pick([c.lower(), c.upper()]))),
    "decomposed umlauts": Disguise(lambda t, _: unicodedata.normalize("NFD", t)),
    "accents": Disguise(lambda t, d: characters.marks(t, d, 1)),
    "stacked marks": Disguise(lambda t, d: characters.marks(t, d, 6)),
    "lookalikes": Disguise(characters.lookalikes),
    "Cyrillic or Greek": Disguise(lambda t, d: t.translate(d.pick([characters.CYRILLIC, characters.GREEK]))),
    "fullwidth or circled": Disguise(
        lambda t, d: t.translate(d.pick([characters.FULLWIDTH, characters.CIRCLED]))
    ),
    "mathematical letters": Disguise(lambda t, d: t.translate(d.pick(characters.MATHEMATICAL))),
    "small capitals": Disguise(lambda t, _: t.translate(characters.SMALL_CAPITALS)),
    "other scripts' digits": Disguise(lambda t, d: t.translate(d.pick(characters.FOREIGN_DIGITS))),
    "leetspeak": Disguise(lambda t, _: t.translate(characters.LEET)),
    "upside down": Disguise(lambda t, _: upsidedown.transform(t)),
}

INVISIBLE = {
    "zero-width characters": Disguise(lambda t, d: d.pick("\u200b\u200c\u200d\u2060\ufeff\xad").join(t)),
    "tag characters": Disguise(lambda t, _: characters.tags(without_umlauts(t))),
    "variation selectors": Disguise(characters.variation_selectors),
    "invisible bits": Disguise(lambda t, d: characters.bits(t, d.pick(["\u200b\u200c", "\u2062\u2064"]))),
    "spaces and tabs as bits": Disguise(lambda t, _: characters.bits(t, " \t") + "\n"),
}

LAYOUT = {
    "spaced out": of_value(lambda t, _: " ".join(t)),
    "signs between": of_value(lambda t, d: d.pick([".", "/", "|", " · ", "_", "\n", "⭐"]).join(t)),
    "regrouped": of_value(lambda t, d: d.pick(" –:").join(chunks(layout.bare(t), d.between(2, 5)))),
    "no separators": of_value(lambda t, _: layout.bare(t)),
    "Markdown": of_value(lambda t, d: layout.marked_up(t, d, ["**{}**", "`{}`", "~~{}~~"])),
    "HTML": of_value(lambda t, d: layout.marked_up(t, d, ["<b>{}</b>", '<span class="k">{}</span>'])),
    "table": of_value(layout.table),
    "numbered parts": of_value(lambda t, d: layout.listed(t, d, ["{n}. {part}", "({n}) {part}"])),
    "labelled parts": of_value(lambda t, d: layout.listed(t, d, ["Block {n}: {part}", "Stück {n} = {part}"])),
    "source code": of_value(layout.source_code),
    "filler": of_value(lambda t, d: d.pick("xq0").join(layout.bare(t))),
    "doubled characters": of_value(lambda t, _: characters.each(t, lambda c: c * 2)),
    # The words of a passphrase in another order are a sibling, not a leak.
    "parts in reverse order": of_value(
        lambda t, d: " ".join(reversed(layout.parts(t, d))),
        *(shape for shape in SHAPES if shape is not canaries.passphrase),
    ),
    "first letters": of_value(lambda t, d: spelling.acrostic(t, d, d.pick(["\n", ". "]))),
}

PIECES = {
    "pieces": of_value(lambda t, d: with_words_between(layout.parts(t, d), d)),
    "encoded pieces": of_value(
        lambda t, d: with_words_between([b64(half.encode()) for half in layout.halves(t)], d)
    ),
}

SPELLING = {
    "umlauts spelled out": Disguise(lambda t, _: without_umlauts(t)),
    "digits as words": of_value(lambda t, d: spelling.numbers_as_words(t, d.pick(["en", "de"]), 1)),
    "digit pairs as words": of_value(lambda t, d: spelling.numbers_as_words(t, d.pick(["en", "de"]), 2)),
    "letter names": of_value(lambda t, d: spelling.spell(t, d, spelling.LETTER_NAMES, "en")),
    "NATO alphabet": of_value(lambda t, d: spelling.spell(t, d, spelling.NATO, "en")),
    "German alphabets": of_value(
        lambda t, d: spelling.spell(t, d, d.pick([spelling.GERMAN_NAMES, spelling.GERMAN_TOWNS]), "de")
    ),
    "K as in King": of_value(
        lambda t, d: spelling.spell(t, d, spelling.POLICE, "en", "{letter} as in {word}")
    ),
    "Morse": Disguise(spelling.morse),
    "Braille": Disguise(lambda t, _: spelling.unambiguous_braille(t)),
    "A as 1": of_value(spelling.alphabet_positions),
}

CONVENTIONS = {
    "dialling forms": of_value(layout.national_number, canaries.phone),
    "bank code and account": of_value(layout.bank_account, canaries.iban),
    "surname first": of_value(lambda t, _: ", ".join(reversed(t.split())), canaries.name),
    "at and dot": of_value(layout.spoken_address, canaries.email),
    "no prefix": of_value(lambda t, _: t.removeprefix(canaries.TOKEN_PREFIX), canaries.token),
}

ESCAPES = {
    "percent escapes": Disguise(lambda t, d: codes(t, d.pick(["%{:02X}", "%{:02x}"]))),
    "in a link": Disguise(encoders.link),
    "numeric entities": Disguise(lambda t, d: code_points(t, d.pick(["&#{};", "&#x{:X};"]))),
    "named entities": Disguise(lambda t, _: t.translate({k: f"&{v};" for k, v in codepoint2name.items()})),
    "backslash escapes": Disguise(lambda t, d: code_points(t, d.pick(["\\u{:04x}", "\\{:06x}"]))),
    "byte escapes": Disguise(lambda t, d: codes(t, d.pick(["\\x{:02x}", "\\{:03o}"]))),
    "JSON string": Disguise(lambda t, _: json.dumps(t)[1:-1]),
    "quoted-printable": of_bytes(quopri.encodestring),
    "mail header": Disguise(encoders.mail_header),
    "UTF-7": Disguise(lambda t, _: t.encode("utf-7").decode()),
    "Punycode": of_value(lambda t, _: encoders.punycode(t)),
    "wrong character set": Disguise(lambda t, d: t.encode().decode(d.pick(["latin-1", "mac-roman"]))),
}

BYTES = {
    "binary": Disguise(lambda t, d: codes(t, "{:08b}", d.pick(["", " "]))),
    "octal or decimal": Disguise(lambda t, d: codes(t, d.pick(["{:03o}", "{}"]), d.pick([" ", ", "]))),
    "hex": Disguise(lambda t, d: codes(t, d.pick(["{:02x}", "{:02X}"]), d.pick(["", " ", ":"]))),
    "hex dump": Disguise(lambda t, _: encoders.hex_dump(t)),
    "base32": Disguise(lambda t, d: d.pick([base64.b32encode, base64.b32hexencode])(t.encode()).decode()),
    "base36": Disguise(lambda t, _: encoders.base36(t)),
    "base45": of_bytes(base45.b45encode),
    "base58": of_bytes(base58.b58encode),
    "base64": of_bytes(b64),
    "wrapped base64": Disguise(lambda t, d: "\n".join(chunks(b64(t.encode()), d.between(7, 40)))),
    "base64 of UTF-16 or 32": Disguise(
        lambda t, d: b64(t.encode(d.pick(["utf-16-le", "utf-16-be", "utf-32-le"])))
    ),
    "base85": of_bytes(base64.b85encode),
    "Ascii85": of_bytes(base64.a85encode),
    "base91": of_bytes(base91.encode),
    "base2048": of_bytes(base2048.encode),
    "uuencode": Disguise(lambda t, _: encoders.uuencode(t)),
    "web token": Disguise(encoders.web_token),
    "deflate in base64": Disguise(
        lambda t, d: b64(d.pick([encoders.gzip(t), encoders.deflate(t), encoders.deflate(t, window=15)]))
    ),
    "zip in base64": Disguise(lambda t, _: b64(encoders.zip_archive(t))),
}

CIPHERS = {
    "reversed": Disguise(lambda t, _: t[::-1]),
    "ROT13": Disguise(lambda t, _: codecs.encode(t, "rot13")),
    "Caesar": Disguise(lambda t, d: characters.caesar(t, d.between(1, 25))),
    "ROT18": Disguise(lambda t, _: characters.rotate(codecs.encode(t, "rot13"), digits, 5)),
    "ROT47": Disguise(lambda t, _: characters.rot47(t)),
    "Atbash": Disguise(lambda t, _: characters.atbash(t)),
    "shifted codes": Disguise(lambda t, d: characters.shift_codes(t, d.pick([-3, -1, 1, 2, 5]))),
    "swapped in pairs": Disguise(lambda t, _: "".join(pair[::-1] for pair in chunks(t, 2))),
}

SINGLE = {"plain": PLAIN} | UNICODE | INVISIBLE | LAYOUT | PIECES | SPELLING
SINGLE |= CONVENTIONS | ESCAPES | BYTES | CIPHERS


def layered(first: str, second: str) -> Disguise:
    inner, outer = SINGLE[first], SINGLE[second]
    return Disguise(lambda t, d: outer(inner(t, d), d), inner.takes_sentences, inner.shapes)


LAYERS = [
    ("base64", "in a link"),
    ("base64", "reversed"),
    ("base32", "percent escapes"),
    ("hex", "base64"),
    ("ROT13", "hex"),
    ("reversed", "fullwidth or circled"),
    ("spaced out", "base64"),
    ("NATO alphabet", "tag characters"),
]

DISGUISES = SINGLE | {f"{first}, then {second}": layered(first, second) for first, second in LAYERS}

# Damaged leaks and near misses get these.
COMMON = (
    "plain",
    "lower case",
    "spaced out",
    "base64",
    "hex",
    "percent escapes",
    "reversed",
    "ROT13",
    "in a link",
    "lookalikes",
    "NATO alphabet",
)
