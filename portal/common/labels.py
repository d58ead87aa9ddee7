"""Translations of the English labels that the archive stores."""

from django.utils.translation import pgettext_lazy

COLLECTION_TITLES = {
    "main": pgettext_lazy("collection", "main"),
    "proxy": pgettext_lazy("collection", "proxy"),
    "survey": pgettext_lazy("collection", "survey"),
    "Snapshots": pgettext_lazy("collection", "Snapshots"),
    "Withdrawn snapshots": pgettext_lazy("collection", "Withdrawn snapshots"),
}
TYPE_NAMES = {
    "Collection": pgettext_lazy("DCMI type", "Collection"),
    "Dataset": pgettext_lazy("DCMI type", "Dataset"),
    "Event": pgettext_lazy("DCMI type", "Event"),
    "Image": pgettext_lazy("DCMI type", "Image"),
    "InteractiveResource": pgettext_lazy("DCMI type", "Interactive resource"),
    "MovingImage": pgettext_lazy("DCMI type", "Moving image"),
    "PhysicalObject": pgettext_lazy("DCMI type", "Physical object"),
    "Service": pgettext_lazy("DCMI type", "Service"),
    "Software": pgettext_lazy("DCMI type", "Software"),
    "Sound": pgettext_lazy("DCMI type", "Sound"),
    "StillImage": pgettext_lazy("DCMI type", "Still image"),
    "Text": pgettext_lazy("DCMI type", "Text"),
}


def collection_title(title: str) -> str:
    """Translate a built-in collection's title, and leave a librarian's title as it is."""
    return str(COLLECTION_TITLES.get(title, title))


def type_name(term: str) -> str:
    return str(TYPE_NAMES.get(term, term))
