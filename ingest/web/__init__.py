"""The fetch guard and shallow domain harvests."""
