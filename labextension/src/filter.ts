// Gives a long list of `search` or `print` results a filter box when it is unfolded.

const BOX = 'jazzlab-Filter';

function addFilter(results: HTMLDetailsElement): void {
  const row = document.createElement('div');
  row.className = BOX;
  const input = row.appendChild(document.createElement('input'));
  const count = row.appendChild(document.createElement('span'));
  input.type = 'search';
  input.placeholder = 'Filter: words that must all appear';
  input.setAttribute('aria-label', 'Filter the results');
  input.oninput = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    const all = Array.from(results.querySelectorAll<HTMLElement>('.jazzlab-result'));
    for (const result of all) {
      const text = result.textContent.toLowerCase();
      result.hidden = !words.every((word) => text.includes(word));
    }
    count.textContent = input.value ? `${all.filter((each) => !each.hidden).length} of ${all.length}` : '';
  };
  results.querySelector('summary')?.after(row);
}

export function filterResults(): void {
  const onToggle = ({ target }: Event) => {
    if (target instanceof HTMLDetailsElement && target.matches(`.jazzlab-results:not(:has(.${BOX}))`)) {
      addFilter(target);
    }
  };
  // The event does not bubble.
  document.addEventListener('toggle', onToggle, { capture: true });
}
