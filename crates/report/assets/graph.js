// Draws a small network.

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function drawGraph({ title, nodes, links }) {
  const places = nodes.map((_, index) => {
    // Two nodes sit side by side; more start from the top.
    const angle = 2 * Math.PI * (index / nodes.length - (nodes.length === 2 ? 0.25 : 0));
    return nodes.length === 1 ? [0, 0] : [150 * Math.sin(angle), -90 * Math.cos(angle)];
  });
  const drawLink = ([from, to, strength]) => {
    const [[x1, y1], [x2, y2]] = [places[from], places[to]];
    const along = nodes.length > 3 ? 0.4 : 0.5; // off the middle, where diagonals cross
    const label = svg("text", { x: x1 + along * (x2 - x1), y: y1 + along * (y2 - y1) - 12 }, strength.toFixed(2));
    return [svg("line", { x1, y1, x2, y2, "stroke-width": 1 + 5 * strength }), label];
  };
  const drawNode = ({ name, detail, size, marked }, index) => {
    const [[cx, cy], r] = [places[index], 12 + 18 * Math.sqrt(size)];
    const disc = svg("circle", { cx, cy, r, fill: `var(--series-${index % 8})`, class: marked ? "marked" : "" });
    const beside = cy + (cy < -1 ? -r - 12 : r + 14);
    return [disc, svg("text", { x: cx, y: cy, class: "name" }, name), svg("text", { x: cx, y: beside }, detail)];
  };
  const top = Math.min(...places.map(([, y]) => y)) - 58;
  const height = Math.max(...places.map(([, y]) => y)) + 58 - top;
  const view = { viewBox: `-280 ${top} 560 ${height}`, class: "graph", role: "img", "aria-label": title };
  const [lines, labels] = [0, 1].map((part) => links.map((link) => drawLink(link)[part]));
  const drawing = svg("svg", view, ...lines, ...labels, ...nodes.flatMap(drawNode));
  return el("figure.card", {}, el("figcaption", {}, el("span", {}, title)), drawing);
}
