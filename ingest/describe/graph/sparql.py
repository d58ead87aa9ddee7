"""The execution of one SPARQL query, after checks that it only reads this store."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext as _
from pyoxigraph import Literal, NamedNode, QueryResultsFormat, QuerySolutions, QueryTriples, RdfFormat, Store

from ingest.csv_writer import csv_lines
from ingest.describe.extraction.vocabularies import PREFIXES
from ingest.describe.graph.protocol import SparqlRequest, SparqlResponse
from ingest.exceptions import Refusal

MAX_ANSWER = 32 * 1024 * 1024
MAX_NESTING = 50
MAX_TOKENS = 4_000
UPDATES = frozenset({"LOAD", "INSERT", "DELETE", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"})
FORMS = frozenset({"SELECT", "ASK", "CONSTRUCT", "DESCRIBE"})
TOKEN = re.compile(
    r"""\#[^\r\n]* | <[^<>"{}|^`\x00-\x20]*> | \"\"\"(?:\\.|[^\\])*?\"\"\" | '''(?:\\.|[^\\])*?'''
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | [?$@]?(?:[\w:%-]|\\.|\.(?=\w))+ | \S""",
    re.VERBOSE | re.DOTALL,
)


def answer(store: Store, request: SparqlRequest) -> SparqlResponse:
    query = request.query.removeprefix("\ufeff").encode(errors="replace").decode()
    tokens = [token for token in TOKEN.findall(query) if not token.startswith("#")]
    _refuse_updates(tokens)
    _refuse_depth(tokens)
    try:
        _refuse_service(query)
        results = store.query(query, prefixes=PREFIXES, **_dataset(store, request, tokens))
        return _serialise(results, request)
    except SyntaxError as error:
        raise Refusal(_("This is not valid SPARQL: %s") % " ".join(str(error).split())[:300]) from None
    except RuntimeError as error:
        raise Refusal(_("The query could not be answered: %s") % str(error)[:300]) from None


def _refuse_updates(tokens: Sequence[str]) -> None:
    verb = next((word for word in map(str.upper, tokens) if word in UPDATES | FORMS), "")
    if verb in UPDATES:
        raise Refusal(_("The store is read-only, so %s is refused.") % verb)


def _refuse_depth(tokens: Sequence[str]) -> None:
    """Refuse a long or deeply nested query: Oxigraph recurses on brackets and operators, and would overflow."""
    if len(tokens) > MAX_TOKENS:
        raise Refusal(_("A query can have at most %d terms and signs.") % MAX_TOKENS)
    depth = 0
    for token in tokens:
        depth += (token in "({[") - (token in ")}]")
        if depth > MAX_NESTING:
            raise Refusal(_("A query can nest its brackets at most %d deep.") % MAX_NESTING)


def _refuse_service(query: str) -> None:
    """Refuse SERVICE, which would make Oxigraph call a remote address.

    Our tokeniser might read a query differently, so Oxigraph's parser decides: with the word misspelt everywhere, a
    query still parses unless the word was a keyword.
    """
    unescaped = re.sub(r"\\(?:u00|U000000)([4-7][0-9A-Fa-f])", _letter, query)
    misspelt, count = re.subn(r"(?i)(?<=ser)v(?=ice)", "x", unescaped)
    if not count:
        return
    try:
        Store().query(misspelt, prefixes=PREFIXES)
    except SyntaxError:
        if any(token.upper().startswith("SERVICE") for token in TOKEN.findall(unescaped)):
            raise Refusal(_("SERVICE is refused: a query reads only this archive.")) from None
        raise


def _letter(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if character.isalpha() else escape[0]


def _dataset(store: Store, request: SparqlRequest, tokens: Sequence[str]) -> dict[str, Any]:
    """Return the query's dataset options. Without FROM, the dataset is the union of all graphs.

    A graph that is not in the store is refused, because Oxigraph would read it as empty.
    """
    if request.default_graphs or request.named_graphs:
        return {
            "default_graph": [_stored_graph(store, name) for name in request.default_graphs],
            "named_graphs": [_stored_graph(store, name) for name in request.named_graphs],
        }
    words = (token for token in tokens if token.upper() != "NAMED")
    names = [word for before, word in pairwise(words) if before.upper() == "FROM"]
    if not names:
        return {"use_default_graph_as_union": True}
    prologue = " ".join(tokens[: next((at for at, word in enumerate(tokens) if word.upper() in FORMS), 0)])
    if all(":" in name or name.startswith("<") for name in names):
        listing = f"{prologue} SELECT ?g {{ VALUES ?g {{ {' '.join(names)} }} }}"
        _refuse_service(listing)
        graphs: Any = Store().query(listing, prefixes=PREFIXES)
        for graph in graphs:
            _stored_graph(store, graph["g"].value)
    return {}


def _stored_graph(store: Store, name: str) -> NamedNode:
    with suppress(ValueError):
        if store.contains_named_graph(graph := NamedNode(name)):
            return graph
    raise Refusal(_("FROM can name only a graph of this archive, and nothing is fetched: <%s> is none.") % name[:200])


def _serialise(results: Any, request: SparqlRequest) -> SparqlResponse:
    output = _BoundedBuffer()
    if isinstance(results, QueryTriples):
        results.serialize(output, RdfFormat.from_media_type(request.graph_type))
        return SparqlResponse(request.graph_type, output.getvalue())
    if isinstance(results, QuerySolutions) and request.solution_type == "text/csv":
        header = [variable.value for variable in results.variables]
        for line in csv_lines(header, ([_cell(term) for term in solution] for solution in results)):
            output.write(line.encode())
    else:
        results.serialize(output, QueryResultsFormat.from_media_type(request.solution_type))
    return SparqlResponse(request.solution_type, output.getvalue())


def _cell(term: object) -> object:
    if isinstance(term, Literal) and re.fullmatch(r"-[0-9]+(\.[0-9]+)?", term.value):
        return Decimal(term.value)
    return term.value if isinstance(term, Literal | NamedNode) else str(term or "")


class _BoundedBuffer(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > MAX_ANSWER:
            message = _("The answer is larger than %d MiB. Ask for it in parts, with LIMIT and OFFSET.")
            raise Refusal(message % (MAX_ANSWER >> 20))
        return super().write(data)
