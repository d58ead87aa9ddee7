"""A reader of the LemmaGen models that lemmagen3 ships. Its own reader never frees a lemma that it returns.

A model is a tree of word endings, read from a word's last byte. The format is Matjaž Juršič's. Each node is:

| bytes | holds | in |
|---|---|---|
| 1 | flags | every node |
| 1, 1, n | how many bytes to cut, and the length and bytes of the new ending | a rule, and nothing follows |
| 4 | the address of the rule for words that go no further | any other node |
| 1, n | further bytes that the word must have | with `MORE_BYTES` |
| 1, 5 × n | a hash table from the next byte to a node's address; byte 0 is the word's start | with `BRANCHES` |
"""

from importlib.resources import files
from struct import Struct

MORE_BYTES, BRANCHES, WHOLE_WORD = 1, 2, 4
HEADER = 4
"""The model's length comes first. Addresses count from after it."""

_address_at = Struct("<I").unpack_from
_slot_at = Struct("<BI").unpack_from


class LemmaRules:
    def __init__(self, language: str) -> None:
        self._model = (files("lemmagen3") / "models" / f"{language}.bin").read_bytes()[HEADER:]

    def lemmatize(self, form: str) -> str:
        model, word = self._model, form.encode()
        node = parent = 0
        flags, unread = model[0], len(word)
        while flags & ~WHOLE_WORD:
            table = node + 5
            if flags & MORE_BYTES:
                length = model[table]
                table += 1 + length
                if not word.endswith(model[table - length : table], 0, unread):
                    node = parent
                    break
                unread -= length
                if not flags & BRANCHES:
                    break
            if not unread:
                byte, child = _slot_at(model, table + 1)
                if child and not byte:
                    node = child
                break
            unread -= 1
            wanted = word[unread]
            byte, child = _slot_at(model, table + 1 + 5 * (wanted % model[table]))
            if byte != wanted:
                break
            parent, node, flags = node, child, model[child]
        if unread and model[node] & WHOLE_WORD:
            node = parent
        if model[node] & ~WHOLE_WORD:
            node = _address_at(model, node + 1)[0]
        stem = len(word) - model[node + 1]
        if stem < 0:
            return form
        return (word[:stem] + model[node + 3 : node + 3 + model[node + 2]]).decode(errors="replace")
