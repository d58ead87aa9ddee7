"""The domain survey of a collection, and starting a harvest."""
