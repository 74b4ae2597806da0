
// Turns a page's data into its document.

const BLOCKS = {
  heading: (text) => el("h3", {}, text),
  text: (text) => el("p", {}, text),
  note: ({ tone, text }) => el(`p.note.${tone}`, {}, text),
  tiles: (tiles) => el("div.tiles", {}, tiles.map(drawTile)),
  tables: (tables, page) => el("div.row", {}, tables.map((table) => drawTable(table, page))),
  charts: (charts) => el("div.row", {}, charts.map(drawChart)),
  graph: (graph) => el("div.row", {}, drawGraph(graph)),
  map: drawMap,
  folds: drawFolds,
  plans: (plans) => el("div.row.plans", {}, plans.map(drawPlan)),
  explorer: drawExplorer,
  forecast: drawForecast,
  overlay: drawOverlay,
};

function drawBlocks(blocks, page) {
  return blocks.flatMap((block) => Object.entries(block).map(([kind, content]) => BLOCKS[kind](content, page)));
}

function drawTile({ label, value, detail }) {
  return el("div.card.tile", {}, el("span", {}, label), el("strong", {}, value), el("span", {}, detail));
}

// A fold is drawn when it first opens, so that thousands of them cost nothing.
function drawFolds(folds, page) {
  function drawFold({ title, blocks }, index) {
    const fold = el("details", { open: index === 0 }, el("summary", {}, title));
    fold.addEventListener("toggle", () => fold.append(el("div", {}, drawBlocks(blocks, page))), { once: true });
    return fold;
  }
  const list = el("div");
  return el("div.folds", {}, list, paged(list, folds, drawFold, 12));
}

function themeSwitch() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  function setDark(dark) {
    root.classList.toggle("dark", dark);
    livePlots.forEach((plot) => plot.redraw());
  }
  system.onchange = () => setDark(system.matches);
  setDark(system.matches);
  return button("◐", () => setDark(!root.classList.contains("dark")), "Light or dark");
}

function render({ text: { title, subtitle, version, sections, axis }, traces }) {
  const page = { axis, traces: traces.map(openTrace) };
  const id = (index) => `section-${index + 1}`;
  const link = (section, index) => el("a", { href: `#${id(index)}` }, section.title);
  const drawSection = (section, index) =>
    el("section", { id: id(index) }, el("h2", {}, section.title), drawBlocks(section.blocks, page));
  document.title = `${title} · Sensemble`;
  document.body.replaceChildren(
    el("nav", {}, el("b", {}, "Sensemble"), el("div", {}, sections.map(link)), themeSwitch()),
    el("main", {}, el("header", {}, el("h1", {}, title), el("p", {}, subtitle)), sections.map(drawSection)),
    el("footer", {}, `Sensemble ${version}. Charts by uPlot.`),
  );
}
