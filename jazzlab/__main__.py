"""`python -m jazzlab`."""

from jazzlab.cli import main

main()
