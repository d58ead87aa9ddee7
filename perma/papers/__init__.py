"""Papers: the addresses in them, and copies with permanent links added."""
