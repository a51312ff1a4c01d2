"""Edits proofs in Chromium, and after each action compares the screen with a fresh run of its text.

python benchmarks/editing.py [--seeds 5] [--rounds 2]

It rewrites a proof of a hundred sentences in a notebook and in an .ec file, times the goal panel, and then
makes seeded random edits to a notebook. It needs EasyCrypt, Chromium and the test dependencies.
"""

import argparse
import random
import sys
from pathlib import Path
from statistics import median

from jazzlab import host
from jazzlab.native.machine import cpu_name
from jazzlab.prover.session import ProofSession

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from browser_helpers import lab
from editing_helpers import CELLS, Editor, RandomEdits, compare_with_fresh_run
from playwright.sync_api import expect

TARGET_MILLISECONDS = 100
GOALS = 49
SENTENCES_PER_CELL = 10
REWRITES_AT_ONCE = 7

# Each time runs from moving the cursor to the frame after the one in which the panel changed.
TIME_THE_PANEL = """async (content, offsets) => {
    const { editor } = content.activeCell ?? content;
    const place = document.querySelector('.jazzlab-Goals-place');
    const frame = () => new Promise(requestAnimationFrame);
    const times = [];
    for (const offset of offsets) {
        const [before, start] = [place.textContent, performance.now()];
        editor.setCursorPosition(editor.getPositionAt(offset));
        do { await frame(); } while (place.textContent === before);
        await frame();
        const middle = performance.now();
        await frame();
        await frame();
        times.push([middle - start, performance.now() - middle]);
    }
    return times;
}"""


def long_proof() -> list[str]:
    names = [f"p{n}" for n in range(GOALS)]
    conclusion = " /\\ ".join(names)
    start = f"lemma all ({' '.join(names)} : bool) : {' => '.join(names)} => {conclusion}."
    steps = [step for n in range(GOALS) for step in ("split.", f"exact h{n}.")]
    del steps[-2]
    return [start, f"move=> {' '.join(f'h{n}' for n in range(GOALS))}.", *steps, "qed."]


def rewrite(editor: Editor, fresh: ProofSession, cells: list[str], is_file: bool) -> None:
    """Replaces every `exact`, in a random order, with a mistake and a reload in each batch."""
    chance, comparisons = random.Random(0), 0
    last = None if is_file else len(cells) - 1

    def compare() -> int:
        nonlocal comparisons
        comparisons += 1
        return compare_with_fresh_run(editor.screen(), fresh)

    def check_all() -> int:
        text = editor.text(last)
        editor.do("jazzlab:check-to-cursor", last, len(text))
        return compare()

    def replace(goal: int, old: str, new: str) -> None:
        cell = next(index for index, text in enumerate(cells) if f"exact h{goal}." in text)
        editor.replace(None if is_file else cell, old, new)
        compare()

    total = len(long_proof())
    assert check_all() == total
    order = chance.sample(range(GOALS), GOALS)
    for start in range(0, GOALS, REWRITES_AT_ONCE):
        first, *others = order[start : start + REWRITES_AT_ONCE]
        replace(first, f"exact h{first}.", "apply wrong.")
        assert check_all() < total
        # The panel shows the goal that the mistake was made on.
        expect(editor.page.locator("#jazzlab-goals")).to_contain_text("wrong")
        editor.reload()
        compare()
        replace(first, "apply wrong.", f"by apply h{first}.")
        for goal in others:
            replace(goal, f"exact h{goal}.", f"by apply h{goal}.")
    assert check_all() == total
    print(f"  {total} sentences rewritten; the screen agreed with a fresh run {comparisons} times")


def time_the_panel(editor: Editor, cell: int | None) -> None:
    text = editor.text(cell)
    ends = [at + 1 for at, character in enumerate(text) if character == "."]
    editor.select(cell)
    expect(editor.page.locator(".jazzlab-Goals-place")).not_to_contain_text("After")
    times = editor.notebook(TIME_THE_PANEL, (ends * 100)[:100])
    panel, idle = (sorted(column) for column in zip(*times, strict=True))
    print(
        f"  cursor to panel: median {median(panel):.0f} ms, 95th percentile {panel[94]:.0f} ms "
        f"(target {TARGET_MILLISECONDS}); {median(panel) / median(idle):.2f} times two idle frames"
    )


def long_proofs(editor: Editor, fresh: ProofSession) -> None:
    sentences = long_proof()
    cells = ["\n".join(sentences[at : at + SENTENCES_PER_CELL]) for at in range(0, 100, SENTENCES_PER_CELL)]
    print("In an .ec file")
    (editor.lab.folder / "Long.ec").write_text("\n".join(cells))
    editor.lab.open("Long.ec")
    rewrite(editor, fresh, cells, is_file=True)
    time_the_panel(editor, None)
    print("In a notebook")
    editor.lab.new_notebook("long", "easycrypt", *cells)
    rewrite(editor, fresh, cells, is_file=False)
    time_the_panel(editor, 0)


def random_edits(editor: Editor, fresh: ProofSession, seed: int, rounds: int) -> None:
    editor.close_all()
    editor.lab.new_notebook(f"random{seed}", "easycrypt", *CELLS)
    edits, claims = RandomEdits(editor, seed), []
    for kind in ("check_all", *edits.plan(rounds)):
        getattr(edits, kind)()
        claims.append(compare_with_fresh_run(editor.screen(), fresh))
    print(f"Seed {seed}: {len(claims)} actions, {sum(claims)} shaded sentences compared, none wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    print(cpu_name())
    # The window is tall because an editor draws only the lines that are in view.
    with (
        host.temporary_folder() as folder,
        lab(folder, height=2400) as jupyter,
        ProofSession(folder) as fresh,
    ):
        editor = Editor(jupyter)
        long_proofs(editor, fresh)
        for seed in range(2, 2 + options.seeds):
            random_edits(editor, fresh, seed, options.rounds)


if __name__ == "__main__":
    main()
