"""Each kind of structured markup, read in full. The first draft has quicker readers, in `ingest.metadata.markup`."""
