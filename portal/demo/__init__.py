"""A few made-up sites, captured on several dates, for trying Hramba without a crawl."""
