#!/bin/bash
# Copies the course into the home folder and tries it with the tools that were installed.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
everything=(notebooks)
# Without the official tools lemmas are only recorded, and some checks give up.
verdicts=$here/verdicts-embedded.json
if [[ -n $TOOLCHAIN_REPOSITORY ]]; then
    export JAZZLAB_TOOLCHAIN=required
    everything+=(examples)
    verdicts=$here/verdicts-official.json
    easycrypt why3config # for those who run EasyCrypt in a terminal
fi

jazzlab start --copy-only "$HOME"
jazzlab doctor

case $COURSE_CHECK in
    none) exit ;;
    all) paths=("${everything[@]}") ;;
    *) read -r -a paths <<< "$COURSE_CHECK" ;;
esac
# In a second copy, since lessons may write files.
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT
jazzlab start --copy-only "$scratch"
cd "$scratch"
jazzlab check --strict --expect "$verdicts" "${paths[@]}"
