"""Decoding of bytes to text. Charset labels are often wrong, so they are ignored."""

from contextlib import suppress

from resiliparse.parse.encoding import bytes_to_str, detect_encoding


def decode(body: bytes, encoding: str = "utf-8") -> str:
    """Decode as `encoding` if the bytes are valid in it, else as what is detected. Invalid bytes become U+FFFD."""
    if encoding == "utf-8":
        with suppress(UnicodeDecodeError):  # Most pages, which then need no detection.
            return body.decode("utf-8-sig")
    return bytes_to_str(body, encoding, "replace", fallback_encodings=[str(detect_encoding(body, max_len=0))])


def encoding_of(body: bytes) -> str:
    """Return Python's name for the encoding that `decode` reads the bytes in."""
    # Resiliparse calls both byte orders of UTF-16 "utf-16-le".
    return "utf-8" if is_utf8(body) else str(detect_encoding(body, max_len=0)).removesuffix("-le")


def is_utf8(body: bytes) -> bool:
    return body.decode(errors="replace").encode() == body
