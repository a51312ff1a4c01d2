"""Executed notebooks as a static site, with no script and nothing to fetch.

It may import what `course` may, and nbconvert.

    build_site({path: read_notebook(path)}).files["index.html"]
"""
