"""Outside collections: the library's other holdings, kept elsewhere and offered beside similar pages."""
