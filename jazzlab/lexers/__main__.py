"""Prints the word lists as JSON. `make extension` builds the editor's highlighting from them."""

import json

from jazzlab.lexers import words

lists: dict[str, dict[str, tuple[str, ...]]] = {"jasmin": {}, "easycrypt": {}}
for name, value in vars(words).items():
    language, _, group = name.lower().partition("_")
    if language in lists and isinstance(value, tuple):
        lists[language][group] = value
print(json.dumps(lists))
