"""Signing in, roles and API keys."""
