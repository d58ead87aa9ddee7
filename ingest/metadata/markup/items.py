"""What every syntax is read into: items with typed properties."""

import re
from dataclasses import dataclass, field

from ingest.text.nodes import Node


class MarkupValue(str):
    """A property's text, with the element that gave it. Only RDFa tells the rest."""

    node: Node = None
    language = ""
    datatype = ""
    is_address = False

    @classmethod
    def of(cls, text: str, node: Node) -> "MarkupValue":
        value = cls(text)
        value.node = node
        return value


@dataclass(eq=False, slots=True)
class MarkupItem:
    """A thing that markup describes. Types and names are as the page wrote them, but RDFa's are expanded."""

    types: list[str] = field(default_factory=list)
    id: str = ""
    properties: dict[str, list["str | MarkupItem"]] = field(default_factory=dict)
    node: Node = None

    def add(self, name: str, value: "str | MarkupItem") -> None:
        self.properties.setdefault(name, []).append(value)

    def get(self, name: str) -> list["str | MarkupItem"]:
        """Return a property's values, also where the page wrote it with a prefix or as a whole URI."""
        if name in self.properties:
            return self.properties[name]
        endings = (f":{name}", f"/{name}", f"#{name}")
        return [value for key, values in self.properties.items() if key.endswith(endings) for value in values]

    def at(self, path: str) -> list["str | MarkupItem"]:
        """Return the values at the end of a path such as `author/name`."""
        name, _, rest = path.partition("/")
        values = self.get(name)
        return (
            [inner for value in values if isinstance(value, MarkupItem) for inner in value.at(rest)] if rest else values
        )

    @property
    def kinds(self) -> set[str]:
        return {re.split(r"[:/#]", name)[-1] for name in self.types}
