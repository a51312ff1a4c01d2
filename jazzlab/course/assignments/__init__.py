"""Assignments: student versions made with nbgrader, and marks from checks that run outside any kernel.

A lecturer's notebooks are read as `questions`, and handed out by `release`. `submissions` takes only the text
of the answers from what comes back. `grading` has each judged in its own process (`isolation`, `worker`),
and `reports` writes the marks and the feedback.
"""
