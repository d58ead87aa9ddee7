"""Perma.cc's API, so that tools written for it need only another address."""
