"""EasyCrypt, one sentence at a time.

`sentences` splits text, `driver` talks to the process, `replies` and `goals` turn its output into data, and
`session` keeps a notebook's cells in step with it. Without EasyCrypt, `recordings` answers in its place.
"""
