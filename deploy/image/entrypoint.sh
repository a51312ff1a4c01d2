#!/bin/sh
# Fills an empty volume with the course and updates an old one, then runs the command. Edits are kept.

if [ "$1" != jazzlab ]; then
    jazzlab start --copy-only "$HOME" >&2 || echo "The course in $HOME could not be updated." >&2
fi
exec "$@"
