// Turns a page's data into its document.

const BLOCKS = {
  heading: (text) => el("h3", {}, text),
  text: (text) => el("p", {}, text),
  note: ({ tone, text }) => el(`p.note.${tone}`, {}, text),
  tiles: (tiles) => el("div.tiles", {}, tiles.map(drawTile)),
  tables: (tables, page) =>
    el(
      "div.row",
      {},
      tables.map((table) => drawTable(table, page)),
    ),
  charts: (charts) => el("div.row", {}, charts.map(drawChart)),
  graph: (graph) => el("div.row", {}, drawGraph(graph)),
  map: drawMap,
  folds: drawFolds,
  plans: (plans) => el("div.row.plans", {}, plans.map(drawPlan)),
  explorer: drawExplorer,
  desk: drawDesk,
  notes: drawNotes,
  stations: drawStations,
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
    fold.draw = () => fold.children.length > 1 || fold.append(el("div", {}, drawBlocks(blocks, page)));
    fold.addEventListener("toggle", fold.draw);
    return fold;
  }
  const list = el("div");
  return el("div.folds", {}, list, paged(list, folds, drawFold, 12));
}

function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
  livePlots.forEach((plot) => plot.redraw(false));
}

function themeSwitch() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  // A browser prefers light while it prints.
  system.onchange = () => matchMedia("print").matches || setDark(system.matches);
  setDark(system.matches);
  return button("◐", () => setDark(!document.documentElement.classList.contains("dark")), "Light or dark");
}

// The bar at the top. On a narrow screen its `links` are behind a button.
function drawMenu(links, ...tools) {
  const menu = el("button.tool.menu", { type: "button", ariaExpanded: "false" }, "Menu");
  menu.onclick = () => (menu.ariaExpanded = String(menu.ariaExpanded === "false"));
  links.addEventListener("click", () => (menu.ariaExpanded = "false"));
  return el("nav", {}, el("b", {}, "Sensemble"), menu, links, tools, themeSwitch());
}

// What blocks share. By default, a page's address does not follow what it shows.
function openPage({ axis, zone }, traces) {
  pageZone = zone;
  return { axis, traces: traces.map(openTrace), routes: {}, remember() {}, leave() {} };
}

// Keeps the channel or fault last looked at, and its zoom, in the address: for a reload, a link, and Back.
function followAddress(page) {
  page.remember = (place, span) => {
    const [from, to] = span?.map((x) => writtenTime(page.axis, fromChart(page.axis, x))) ?? [];
    attempt(() => history.replaceState(null, "", `#${new URLSearchParams(span ? { ...place, from, to } : place)}`));
  };
  page.leave = () => attempt(() => history.pushState(null, ""));
  function restore() {
    const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    const kind = Object.keys(page.routes).find((kind) => kind in place);
    if (!kind) return null;
    const span = [place.from, place.to].map((text) => parseTime(page.axis, text ?? ""));
    return page.routes[kind](place[kind], span[0] < span[1] ? span : undefined, place);
  }
  addEventListener("hashchange", () => restore()?.scrollIntoView());
  const shown = restore();
  // The folds above it are drawn a moment later.
  if (shown) document.querySelectorAll("details[open]").forEach((fold) => fold.draw());
  if (shown) requestAnimationFrame(() => requestAnimationFrame(() => shown.scrollIntoView()));
}

// FNV-1a.
function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16);
}

function render({ text, traces }) {
  const { title, subtitle, version, sections } = text;
  const page = openPage(text, traces);
  const given = sections.flatMap(({ blocks }) => blocks).find((block) => block.notes)?.notes;
  page.notes = given && new Notes(given, page.axis, `sensemble notes ${hashOf(JSON.stringify(text))}`);
  const drawSection = (section, index) =>
    el("section", { id: `section-${index + 1}` }, el("h2", {}, section.title), drawBlocks(section.blocks, page));
  const drawn = sections.map(drawSection);
  // A link leaves the address alone, which names a channel or a fault.
  function link(section, index) {
    const onclick = (event) => (event.preventDefault(), section.scrollIntoView());
    return el("a", { href: `#${section.id}`, onclick }, sections[index].title);
  }
  document.title = `${title} · Sensemble`;
  document.body.replaceChildren(
    drawMenu(el("div", {}, drawn.map(link)), page.notes && saveButton(page.notes)),
    el("main", {}, el("header", {}, el("h1", {}, title), el("p", {}, subtitle)), drawn),
    el("footer", {}, `Sensemble ${version}. Charts by uPlot.`),
  );
  followAddress(page);
  followPrinting();
}
