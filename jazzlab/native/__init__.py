"""Assembles, runs and times machine code, in a worker process that may crash without harm."""
