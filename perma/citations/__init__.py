"""Citations of a permanent link: in four styles, and for reference managers."""
