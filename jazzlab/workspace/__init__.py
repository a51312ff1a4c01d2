"""The Jasmin definitions that a notebook's cells have made so far, and which cell made each.

It may import `program` and the packages below it, and knows nothing of Jupyter.

    workspace = Workspace()
    workspace.define(Source.of("param int N = 4;", "cell 1"))
    workspace.program()    # a Program of every definition that is not broken
"""
