"""One module for each command of `jazzlab`.

They may import every package, and do so inside `main` where that is slow.

    compile.main(Path("poly.jazz"))    # jazzlab compile poly.jazz
"""
