"""Search by meaning: a sentence-embedding model, and the vectors that it gives to pages and queries."""
