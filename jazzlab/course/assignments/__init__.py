"""Assignments: student versions made with nbgrader, and marks from checks that run outside any kernel.

`questions` reads a lecturer's notebooks, and `release` makes what students get. `submissions` reads what
comes back, and `answer_cells` finds the answers in it. `grading` has each judged in its own process
(`isolation`, `worker`). `hand_marks` adds the lecturer's own marks, and `reports` writes the results. It may
import what `course` may, and nbgrader.

    release_files(read_assignment([Path("homework.ipynb")]))    # {"homework.ipynb": b"...", ...}
"""
