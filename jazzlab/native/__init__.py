"""Assembles, runs and times x86-64 machine code, in a worker process that may crash without harm.

It may import `language` and the packages below it.

    library = assemble(program.compile("next"))
    guarded.call(Invocation(library, "next", words=(41,)))
"""
