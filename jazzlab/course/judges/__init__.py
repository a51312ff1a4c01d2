"""One module for each language that an answer can be in, and what they share."""
