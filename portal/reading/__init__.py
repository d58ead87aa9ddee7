"""The public's pages: home, search, documents, browsing and help."""
