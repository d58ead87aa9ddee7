"""Text features and linear models, which know no particular scheme."""
