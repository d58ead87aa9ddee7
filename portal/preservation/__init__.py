"""Staff pages and commands for fixity checks, purges and PDF copies."""
