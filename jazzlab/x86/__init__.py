"""One descriptor per instruction."""
