"""Job rows with leases, and the outbox."""
