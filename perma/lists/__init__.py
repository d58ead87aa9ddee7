"""Source lists: a paper's links, their publication, and checks of the live pages."""
