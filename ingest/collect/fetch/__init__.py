"""Requests to the live web: the guard, the HTTP client, the browser and politeness."""
