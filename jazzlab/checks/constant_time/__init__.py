"""Constant time: no branch, address or division may depend on a secret.

It may import what `checks` may.

    check_ct(module, "f").status    # "unknown" unless f has a #[ct] signature
"""

from jazzlab.checks.constant_time.verdicts import check_ct, check_types, infer_ct

__all__ = ["check_ct", "check_types", "infer_ct"]
