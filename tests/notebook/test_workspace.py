import pytest

from jazzlab import JasminError, JazzLabError
from jazzlab.source import Source
from jazzlab.workspace.workspace import Workspace

ADD = "inline fn add(reg u64 x) -> reg u64 {{ x += {}; return x; }}"
TWICE = "fn twice(reg u64 x) -> reg u64 { x = add(x); x = add(x); return x; }"


class Cells(Workspace):
    def run(self, *cells, search=()):
        return [self.define(Source.of(cell, "cell"), search) for cell in cells][-1]

    def call(self, name, *arguments):
        return self.program(name).call(name, *arguments, engine="interpreter")


@pytest.fixture
def cells():
    return Cells()


def test_the_latest_definition_reaches_earlier_users(cells):
    cells.run(ADD.format(1), TWICE)
    assert cells.call("twice", 0) == 2
    cells.run(ADD.format(5))
    assert cells.call("twice", 0) == 10


def test_a_redefinition_may_use_what_was_defined_after_it(cells):
    cells.run(ADD.format(1), TWICE, "param int STEP = 7;", ADD.format("STEP"))
    assert [list(each.names) for each in cells.definitions] == [["STEP"], ["add"], ["twice"]]
    assert cells.call("twice", 0) == 14


def test_a_variable_named_like_a_caller_does_not_disturb_the_order(cells):
    shadowing = "inline fn add(reg u64 twice) -> reg u64 { twice += 1; return twice; }"
    assert not cells.run(ADD.format(1), TWICE, shadowing).broken
    assert cells.call("twice", 0) == 2


@pytest.mark.parametrize("fault", ["fn g( {", "fn g() { y = 1; }", 'require "absent.jazz"', ADD.format(3)])
def test_a_cell_with_an_error_changes_nothing(cells, fault):
    cells.run(ADD.format(1))
    before = cells.definitions
    cells.listeners.append(lambda: pytest.fail("a refused cell was announced"))
    with pytest.raises(JasminError) as refusal:
        cells.run(f"{ADD.format(2)}\n{fault}")
    assert refusal.value.line == 2
    assert cells.definitions is before


def test_breaking_a_function_elsewhere_is_accepted_and_can_be_repaired(cells):
    cells.run(ADD.format(1), TWICE)
    outcome = cells.run("inline fn add(reg u64 x y) -> reg u64 { x += y; return x; }")
    assert list(outcome.broken) == ["twice"]
    assert cells.program().call("add", 1, 2, engine="interpreter") == 3
    with pytest.raises(JasminError, match="twice is broken"):
        cells.program("twice")
    assert not cells.run("param int OTHER = 1;").broken
    assert cells.run(ADD.format(4)).repaired == ("twice",)
    assert cells.call("twice", 0) == 8


def test_recursion_across_cells_is_refused(cells):
    cells.run(ADD.format(1), TWICE)
    with pytest.raises(JasminError, match="add -> twice -> add"):
        cells.run("inline fn add(reg u64 x) -> reg u64 { x = twice(x); return x; }")


def test_a_namespace_is_replaced_and_ordered_like_a_function(cells):
    user = "fn user(reg u64 x) -> reg u64 { x = A::add(x); return x; }"
    cells.run(f"namespace A {{ {ADD.format(1)} }}", user, "param int N = 9;")
    cells.run(f"namespace A {{ {ADD.format('N')} }}")
    assert cells.call("user", 0) == 9
    assert cells.functions == ("A::add", "user")


def test_a_file_that_takes_over_a_cells_definition_says_so(cells, tmp_path):
    (tmp_path / "add.jinc").write_text(ADD.format(3))
    outcome = cells.run(ADD.format(1), 'require "add.jinc"', search=[tmp_path])
    assert outcome.replaced == {"add": "cell"}
    assert cells.run('require "add.jinc"', search=[tmp_path]).replaced == {}
    assert cells.call("add", 0) == 3


def test_a_program_is_kept_until_something_it_needs_changes(cells):
    cells.run(ADD.format(1), TWICE)
    program = cells.program("twice")
    cells.run("param int OTHER = 1;")
    assert cells.program("twice") is program
    cells.run(ADD.format(2))
    assert cells.program("twice") is not program


def test_a_misspelt_name_gets_a_suggestion(cells):
    cells.run(ADD.format(1), TWICE)
    with pytest.raises(JazzLabError, match="Did you mean twice"):
        cells.program("twise")


def test_a_required_file_is_read_again_when_it_changes(cells, tmp_path):
    (tmp_path / "top.jazz").write_text('require "one.jazz"')
    (tmp_path / "one.jazz").write_text(ADD.format(1))
    (tmp_path / "five.jazz").write_text(ADD.format(5))
    cells.run('require "top.jazz"', TWICE, search=[tmp_path])
    for name, text, expected in [("one", ADD.format(2), 4), ("top", 'require "five.jazz"', 10)]:
        (tmp_path / f"{name}.jazz").write_text(text)
        cells.reload()
        assert cells.call("twice", 0) == expected


@pytest.mark.parametrize("spoilt", ["fn add(", "", "fn add(reg u64 x) -> reg u64 { return y; }", None])
def test_old_code_is_never_used_in_place_of_a_spoilt_file(cells, tmp_path, spoilt):
    file = tmp_path / "add.jazz"
    file.write_text(ADD.format(1))
    cells.run('require "add.jazz"', TWICE, search=[tmp_path])
    file.unlink() if spoilt is None else file.write_text(spoilt)
    cells.reload()
    with pytest.raises(JasminError):
        cells.call("twice", 0)
    file.write_text(ADD.format(1))
    cells.reload()
    assert cells.call("twice", 0) == 2


def test_a_changed_file_does_not_take_back_what_a_cell_redefined(cells, tmp_path):
    (tmp_path / "both.jazz").write_text(ADD.format(1) + TWICE)
    cells.run('require "both.jazz"', ADD.format(5), search=[tmp_path])
    (tmp_path / "both.jazz").write_text(ADD.format(2) + TWICE.replace("x = add(x); ", "", 1))
    cells.reload()
    assert cells.call("twice", 0) == 5
