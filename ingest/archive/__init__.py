"""What the archive holds: files, captures, documents, resources and collections."""
