"""Pygments lexers, which highlight notebooks in nbconvert. The aliases are `jazz` and `easycrypt`."""
