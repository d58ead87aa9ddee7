"""The graphs on disk, in Oxigraph, written so that RocksDB beneath it does little work."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pyoxigraph import Literal, NamedNode, RdfFormat, Store, parse, serialize

from ingest.archive.packing import unpack
from ingest.describe.extraction.vocabularies import HRAMBA
from ingest.describe.graph.models import GraphUpdate

logger = logging.getLogger(__name__)

RESOURCE_ID = NamedNode(f"{HRAMBA}id")
"""Every graph states it once, and no page's markup can, so the store is its own index of graphs by resource."""
MIN_FILE_QUADS, MAX_FILE_QUADS = 5_000, 250_000
STORE_BYTES_FOR_A_LOGGED_QUAD = 7_000
"""A quad takes about 700 bytes of RocksDB's write-ahead log, which this keeps to a tenth of the store."""


class GraphStore:
    def __init__(self, folder: Path) -> None:
        self._folder, self._logged_quads = folder, 0
        self.oxigraph = Store(folder)

    def apply(self, updates: Iterable[GraphUpdate]) -> None:
        """Replace or remove the graphs of different resources. It is on the disk when this returns."""
        additions = [quads for update in updates if (quads := self._remove_outdated(update))]
        try:
            self._add(b"".join(additions))
        except SyntaxError:
            for quads in additions:
                try:
                    self._add(quads)
                except SyntaxError as error:
                    logger.error("A damaged graph is left out of the RDF store: %s: %r", error, quads[:200])
        if self._logged_quads >= self._quads_worth_files():
            self.oxigraph.flush()
            self._logged_quads = 0
        self._sync_log()

    def _remove_outdated(self, update: GraphUpdate) -> bytes:
        """Remove what is stored of the resource and not in its update, and return the N-Quads that are missing.

        Only the difference is written, so a query never finds a page missing while it is renewed.
        """
        missing: bytes = unpack(update.quads)
        for graph in list(self._graphs_of(update.resource_id)):
            stored = set(self.oxigraph.quads_for_pattern(None, None, None, graph))
            wanted = set()
            if graph.value == update.name:
                with suppress(SyntaxError):
                    wanted = set(parse(missing, RdfFormat.N_QUADS, lenient=True, rename_blank_nodes=True))
            self._logged_quads += len(stored - wanted)
            if wanted:
                for quad in stored - wanted:
                    self.oxigraph.remove(quad)
                missing = serialize(wanted - stored, format=RdfFormat.N_QUADS) or b""
            else:
                self.oxigraph.remove_graph(graph)
        return missing

    def _graphs_of(self, resource_id: str) -> Iterator[NamedNode]:
        for quad in self.oxigraph.quads_for_pattern(None, RESOURCE_ID, Literal(resource_id)):
            if isinstance(quad.graph_name, NamedNode):
                yield quad.graph_name

    def _add(self, quads: bytes) -> None:
        count = quads.count(b"\n")
        if count >= self._quads_worth_files():
            self.oxigraph.bulk_load(quads, RdfFormat.N_QUADS, lenient=True)
        elif count:
            self.oxigraph.load(quads, RdfFormat.N_QUADS, lenient=True)
            self._logged_quads += count

    def _quads_worth_files(self) -> int:
        """Return how many quads deserve new table files. Fewer wait in the write-ahead log.

        Keys are hashes, so new files overlap all others, and each second set makes RocksDB rewrite up to 3 GB.
        """
        size = 0
        for path in self._folder.glob("*.sst"):
            with suppress(FileNotFoundError):
                size += path.stat().st_size
            if size >= MAX_FILE_QUADS * STORE_BYTES_FOR_A_LOGGED_QUAD:
                return MAX_FILE_QUADS
        return max(MIN_FILE_QUADS, size // STORE_BYTES_FOR_A_LOGGED_QUAD)

    def _sync_log(self) -> None:
        """Force the write-ahead log to the disk. Oxigraph does not, and a power cut would undo a removal."""
        for path in self._folder.glob("*.log"):
            with suppress(FileNotFoundError), path.open("rb") as log:
                os.fsync(log.fileno())
