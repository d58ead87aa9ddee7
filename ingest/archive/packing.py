"""JSON values packed into few bytes, and the migration of a column of plain JSON to them."""

import threading
from collections.abc import Callable
from typing import Any

import msgspec
import zstandard
from django.apps.registry import Apps
from django.db import transaction
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ROWS_IN_A_TRANSACTION = 2000

_USUAL_VALUES = [
    *({"element": element, "value": "", "source": source} for element, source in (
        ("contributor", "dublin-core"), ("coverage", "citation"), ("rights", "microformats"), ("source", "microdata"),
        ("creator", "json-ld"), ("date", "address"), ("subject", "template"), ("title", "properties"),
        ("title", "text"), ("description", "meta"), ("publisher", "open-graph"), ("subject", "words"),
    )),
    {"element": "subject", "value": "", "source": "classifier", "scheme": "UDC", "uri": "", "edition": ""},
    {"element": "relation", "value": "http://www.", "source": "links", "scheme": "external"},
    {"element": "relation", "value": "https://www.", "source": "links", "scheme": "internal"},
    {"element": "date", "value": "20", "source": "text", "scheme": "W3CDTF"},
    {"element": "type", "value": "Text", "source": "capture", "scheme": "DCMIType"},
    {"element": "format", "value": "text/html", "source": "capture", "scheme": "IMT"},
    {"element": "identifier", "value": "https://www.", "source": "capture", "scheme": "URI"},
    {"element": "language", "value": "sl", "source": "meta", "scheme": "BCP47"},
]  # fmt: skip
"""The compression dictionary: what most drafts repeat. Stored values refer to its bytes, so it can never change."""


class _Codec(threading.local):
    """A compressor and a decompressor for each thread. They are slow to make, and cannot be shared."""

    def __init__(self) -> None:
        usual = msgspec.msgpack.encode(_USUAL_VALUES)
        dictionary = zstandard.ZstdCompressionDict(usual, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
        self.compress = zstandard.ZstdCompressor(level=3, dict_data=dictionary).compress
        self.decompress = zstandard.ZstdDecompressor(dict_data=dictionary).decompress


_codec = _Codec()


def pack(value: Any) -> bytes:
    return _codec.compress(msgspec.msgpack.encode(value))


def unpack(packed: bytes | memoryview) -> Any:
    return msgspec.msgpack.decode(_codec.decompress(packed))


def pack_column(model_label: str, plain: str, packed: str) -> Callable[[Apps, BaseDatabaseSchemaEditor], None]:
    """Return a `RunPython` function that moves a `JSONField`'s values to a nullable `PackedJSONField`.

    It commits batch by batch, and goes on where it was stopped, so give it a migration that is not atomic.
    """

    def move(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
        model, connection, quote = apps.get_model(model_label), editor.connection, editor.quote_name
        # The plain value is emptied, because PostgreSQL keeps the bytes of a dropped column.
        update = (
            f"UPDATE {quote(model._meta.db_table)} SET {quote(packed)} = %s, {quote(plain)} = '[]' "
            f"WHERE {quote(model._meta.pk.column)} = %s"
        )
        rows = waiting = model.objects.using(connection.alias).filter(**{packed: None}).order_by("pk")
        while batch := list(rows.values_list("pk", plain)[:ROWS_IN_A_TRANSACTION]):
            with transaction.atomic(connection.alias), connection.cursor() as cursor:
                cursor.executemany(update, [(pack(value), pk) for pk, value in batch])
            rows = waiting.filter(pk__gt=batch[-1][0])

    return move
