"""Exercises: their files, and the judges of their answers. docs/writing-lessons.md has the format."""
