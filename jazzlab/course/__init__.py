"""Exercises and their judges, a learner's progress, assignments and grading, and the static site.

It may import `display` and the layers below it, and nothing of the kernels, the magics or the command line.
docs/writing-lessons.md has the format of an exercise.

    exercise = exercises.find_exercise("majority")
    print(judging.judge(exercise, exercise.solution).status)  # solved
"""
