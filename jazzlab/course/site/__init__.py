"""Executed notebooks as a static site, with no script and nothing to fetch."""
