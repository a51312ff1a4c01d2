"""Fixed-width words, abstractly: the vocabulary in which all semantics is written."""

from jazzlab.words.concrete import Concrete
from jazzlab.words.word import Op, Word

__all__ = ["Concrete", "Op", "Word"]
