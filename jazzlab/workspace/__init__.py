"""What a notebook has defined so far, and which cell defined it."""
