
// Rectangles on a square floor, seen from above.

function drawPlan({ title, patches, outlines }) {
  function rectangle(kind, [left, bottom, right, top], ...children) {
    const [x, y, width, height] = [left, bottom, right - left, top - bottom].map((share) => `${100 * share}%`);
    return el(`div.${kind}`, { style: `left: ${x}; bottom: ${y}; width: ${width}; height: ${height}` }, children);
  }
  function drawPatch([edges, share]) {
    const patch = rectangle("patch", edges);
    patch.style.background = `color-mix(in srgb, var(--series-2) ${100 * share}%, var(--card))`;
    return patch;
  }
  const floor = el(
    "div.floor",
    { role: "img", ariaLabel: title },
    patches.map(drawPatch),
    // Every edge again, so that a patch which lies under another still shows.
    patches.map(([edges]) => rectangle("edge", edges)),
    outlines.map(([edges, label]) => rectangle("outline", edges, label)),
  );
  return el("figure.card", {}, el("figcaption", {}, title), floor);
}
