"""Settings, pages, APIs and accounts."""

__version__ = "0.1.0"
