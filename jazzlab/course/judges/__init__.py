"""One module for each language that an answer can be in, and what they share.

They may import what `course` may.

    judge_jasmin(exercise, Source.of(exercise.solution), timed=False).status    # "solved"
"""
