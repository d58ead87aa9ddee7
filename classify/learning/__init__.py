"""Text features and linear models, independent of any classification scheme."""
