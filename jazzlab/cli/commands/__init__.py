"""One module for each command of `jazzlab`."""
