"""Full parsers of each kind of structured markup. The first draft uses quicker ones, in `ingest.metadata.markup`."""
