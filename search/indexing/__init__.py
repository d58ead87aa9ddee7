"""Writing the index: entries, word forms, the outbox consumer and rebuilds."""
