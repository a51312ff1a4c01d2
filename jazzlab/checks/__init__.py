"""Checks of a typed program: constant time, safety, equivalence and limb arithmetic."""
