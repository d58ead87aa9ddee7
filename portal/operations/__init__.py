"""Jobs, uploads, health and the server's own processes."""
