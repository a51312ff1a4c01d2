"""The releases of the official tools with which the course has been checked."""

TESTED = (("2026.03.2", "2026.06"),)
"""Pairs of a Jasmin and an EasyCrypt release."""
