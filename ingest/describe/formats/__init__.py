"""Export formats for records. `registry` lists them by name."""
