// Lists the outputs under `root` that are cut off, and the text in them that has too little contrast.
(root) => {
  const rgba = (text) => {
    const [r, g, b, a = 1] = text.match(/[\d.]+/g).map(Number);
    const k = text.startsWith('color(') ? 255 : 1;
    return [r * k, g * k, b * k, a];
  };
  const over = (top, under) => under.map((value, n) => top[n] * top[3] + value * (1 - top[3]));
  const paper = (e) =>
    e ? over(rgba(getComputedStyle(e).backgroundColor), paper(e.parentElement)) : [255, 255, 255];
  const opacity = (e) => (e ? getComputedStyle(e).opacity * opacity(e.parentElement) : 1);
  const light = (colour) =>
    colour
      .map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4)
      .reduce((sum, v, n) => sum + v * [0.2126, 0.7152, 0.0722][n], 0.05);
  const faults = new Set();
  for (const output of root.querySelectorAll('.jp-OutputArea-output, .jp-RenderedMarkdown')) {
    for (const e of [output, ...output.querySelectorAll('*')]) {
      if (!e.checkVisibility() || e.closest('mjx-container')) continue;
      const style = getComputedStyle(e),
        text = e.textContent.trim().slice(0, 50);
      if (e.scrollWidth > e.clientWidth + 2 && e.clientWidth && style.overflowX !== 'visible')
        faults.add(`cut off by ${e.scrollWidth - e.clientWidth}px: ${e.tagName}.${e.className} ${text}`);
      if (
        [...e.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim()) &&
        !e.matches('label:not([for])')
      ) {
        const ink = rgba(style.color);
        ink[3] *= opacity(e);
        const [a, b] = [light(over(ink, paper(e))), light(paper(e))];
        const ratio = Math.max(a / b, b / a);
        if (ratio < 4.5)
          faults.add(`faint ${ratio.toFixed(1)}: ${e.tagName}.${e.className} ${style.color} ${text}`);
      }
    }
  }
  return [...faults];
}
