"""Citations in any style of the Citation Style Language, through citeproc-py."""
