"""Runs a typed program on unknown inputs, giving a formula for each result."""
