"""Records, their review, the generator and OAI-PMH."""
