import nbformat
import pytest
from jasmin_kernel import JasminKernel
from jupyterlab_pygments import JupyterStyle
from nbconvert import HTMLExporter
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Error, Keyword, Name, Operator

from jazzlab.resources import EXAMPLES


@pytest.mark.parametrize(
    ("alias", "code", "text", "kind"),
    [
        ("jazz", "export fn f()", "f", Name.Function),
        ("jazz", "reg u64 regular;", "regular", Name),
        ("jazz", "x = #ADD_64(x, y);", "#ADD_64", Keyword.Pseudo),
        ("jazz", "x >>s= 1;", ">>s", Operator),
        ("jazz", "/* /* */fn*/ reg", "fn", Comment.Multiline),
        ("jazz", "/* /* */fn*/ reg", "reg", Keyword.Declaration),
        ("jazz", "%call f(None)", "None", Keyword.Constant),
        ("jazz", "%%easycrypt --fails\nlemma a : true.", "lemma", Keyword),
        ("jazz", "%%python\nlambda: 0", "lambda", Keyword),
        ("easycrypt", "by rewrite foo.", "rewrite", Keyword.Pseudo),
        ("easycrypt", "split; admit.", "admit", Error),
        ("easycrypt", "apply List.split.", "List.split", Name),
        ("easycrypt", "(* (* *)qed*)", "qed", Comment.Multiline),
        ("easycrypt", "%%jasmin\nreg u64 x;", "u64", Keyword.Type),
    ],
)
def test_token(alias, code, text, kind):
    assert (kind, text) in list(get_lexer_by_name(alias).get_tokens(code))


@pytest.mark.parametrize(("alias", "word"), [("jazz", "#ADD"), ("easycrypt", "smt"), ("easycrypt", "admit")])
def test_jupyters_style_has_a_colour_for(alias, word):
    kind, _ = next(get_lexer_by_name(alias).get_tokens(word))
    assert JupyterStyle.style_for_token(kind)["color"] != JupyterStyle.style_for_token(Name)["color"]


def test_every_example_is_read_whole():
    paths = [path for path in EXAMPLES.rglob("*") if path.suffix in (".jazz", ".jinc", ".ec")]
    assert paths
    for path in paths:
        tokens = list(get_lexer_for_filename(path).get_tokens(path.read_text()))
        assert "".join(text for _, text in tokens).strip() == path.read_text().strip()
        assert Error not in {kind for kind, _ in tokens}, path


def test_nbconvert_highlights_each_cell_in_its_language():
    cells = ["export fn f() {}", "%%easycrypt\nlemma a : true.", "%%python\nlambda: 0"]
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code) for code in cells],
        metadata={"language_info": JasminKernel.language_info},
    )
    html, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
    assert all(f'<span class="k">{word}</span>' in html for word in ("export", "lemma", "lambda"))
