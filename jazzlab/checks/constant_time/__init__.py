"""Constant time: no branch, address or division may depend on a secret."""

from jazzlab.checks.constant_time.verdicts import check_ct, check_types

__all__ = ["check_ct", "check_types"]
