"""Outside collections: a library's items that are kept elsewhere and listed beside similar pages."""
