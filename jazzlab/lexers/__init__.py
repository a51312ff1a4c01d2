"""Pygments lexers for Jasmin and EasyCrypt, which highlight notebooks in nbconvert and the exported site.

It may import `program` and the packages below it.

    pygments.highlight("reg u64 x;", get_lexer_by_name("jazz"), HtmlFormatter())
"""
