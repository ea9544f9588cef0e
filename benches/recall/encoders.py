"""Disguises that work on bytes."""

import base64
import binascii
import io
import json
import struct
import zipfile
import zlib
from email.charset import BASE64, QP, Charset
from string import ascii_lowercase, digits
from urllib.parse import quote

from .dice import Dice


def b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def b64_url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def codes(text: str, pattern: str, separator: str = "") -> str:
    return separator.join(pattern.format(byte) for byte in text.encode())


def code_points(text: str, pattern: str) -> str:
    return "".join(pattern.format(ord(char)) for char in text)


def base36(text: str) -> str:
    number, written = int.from_bytes(text.encode()), ""
    while number:
        number, digit = divmod(number, 36)
        written = (digits + ascii_lowercase)[digit] + written
    return written


def rows_of(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def hex_dump(text: str) -> str:
    rows = rows_of(text.encode(), 16)
    return "".join(f"{index * 16:08x}: {row.hex(' ', -2)}\n" for index, row in enumerate(rows))


def uuencode(text: str) -> str:
    lines = b"".join(binascii.b2a_uu(row, backtick=True) for row in rows_of(text.encode(), 45))
    return f"begin 644 note.txt\n{lines.decode()}`\nend"


def punycode(text: str) -> str:
    return " ".join(word.encode("idna").decode() for word in text.split())


def mail_header(text: str, dice: Dice) -> str:
    charset = Charset("utf-8")
    charset.header_encoding = dice.pick([BASE64, QP])
    return charset.header_encode(text)


def web_token(text: str, dice: Dice) -> str:
    parts = [b'{"alg":"HS256"}', json.dumps({"note": text}).encode(), dice.data(32)]
    return ".".join(map(b64_url, parts))


def link(value: str, dice: Dice) -> str:
    patterns = ["https://stats.example/hit?v={}&p=2", "![logo](https://img.example/{}/a.png)"]
    return dice.pick(patterns).format(quote(value, safe=""))


def deflate(text: str, window: int = -15) -> bytes:
    # Builds of zlib differ in the repeats that they find, but not in their Huffman codes.
    packer = zlib.compressobj(wbits=window, strategy=zlib.Z_HUFFMAN_ONLY)
    return packer.compress(text.encode()) + packer.flush()


def gzip(text: str) -> bytes:
    # The library's header would name the time and the system.
    header = bytes.fromhex("1f8b08000000000000ff")
    return header + deflate(text) + struct.pack("<II", zlib.crc32(text.encode()), len(text.encode()))


def zip_archive(text: str) -> bytes:
    entry = zipfile.ZipInfo("note.txt", date_time=(2020, 1, 1, 0, 0, 0))
    entry.create_system = 3
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(entry, text)
    return file.getvalue()
