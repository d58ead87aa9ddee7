"""The first Dublin Core draft: what a file says of itself. Nothing here touches the database."""
