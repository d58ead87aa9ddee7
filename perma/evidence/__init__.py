"""Evidence: signed packages, certificates, and their verification."""
