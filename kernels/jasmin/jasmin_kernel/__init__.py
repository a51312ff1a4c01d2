"""The Jupyter kernel whose cells are Jasmin. What a cell does is in `jazzlab.magics.languages.jasmin`.

It may import `jazzlab.magics`.

    JasminKernel.launch()    # what `python -m jasmin_kernel` does
"""

from jazzlab.magics.kernel import JazzLabKernel


class JasminKernel(JazzLabKernel):
    cell_language = "jasmin"
    language_info = {  # noqa: RUF012 - ipykernel declares it so
        "name": "jasmin",
        "version": "2026.03",
        "mimetype": "text/x-jasmin",
        "file_extension": ".jazz",
        "codemirror_mode": "jasmin",
        # Pygments gives the name `jasmin` to an unrelated JVM assembler.
        "pygments_lexer": "jazz",
    }
