"""The first Dublin Core draft, from a file's own metadata and text. Nothing here touches the database."""
