"""The Jupyter kernel whose cells are EasyCrypt. `jazzlab.magics.languages.easycrypt` runs them.

It may import `jazzlab.magics`.

    EasyCryptKernel.launch()    # what `python -m easycrypt_kernel` does
"""

from jazzlab.magics.kernel import JazzLabKernel


class EasyCryptKernel(JazzLabKernel):
    cell_language = "easycrypt"
    language_info = {  # noqa: RUF012 - ipykernel declares it so
        "name": "easycrypt",
        "version": "r2026.06",
        "mimetype": "text/x-easycrypt",
        "file_extension": ".ec",
        "codemirror_mode": "easycrypt",
        "pygments_lexer": "easycrypt",
    }
