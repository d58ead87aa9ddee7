"""Settings, pages, APIs and accounts."""
