"""Background jobs with leases, and the outbox."""
