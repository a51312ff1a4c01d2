"""Proves claims about formulas, or finds inputs that break them."""
