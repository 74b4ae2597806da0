
// A list of traces beside the chart of the chosen one. The zoom carries over from one to the next.

function drawExplorer(indices, page) {
  const [list, footer, view] = [el("div"), el("div"), el("div.view")];
  // It opens on the trace with the most failed readings, where there is most to see.
  const failed = (index) => page.traces[index].shares[2];
  let [chosen, span] = [indices.reduce((worst, index) => (failed(index) > failed(worst) ? index : worst))];

  function show(index) {
    const trace = page.traces[(chosen = index)];
    for (const item of list.children) item.ariaCurrent = String(item.trace === index);
    const options = { span, height: 360, onZoom: (zoomed) => (span = zoomed) };
    const chart = traceChart(trace, page, ["Reading", "Estimate"], options);
    view.replaceChildren(el("h3", {}, trace.name), el("p.hint", {}, trace.caption), chart);
  }

  function drawItem(index) {
    const { name, shares } = page.traces[index];
    const [missing, suspect, failed] = shares;
    const properties = { type: "button", title: name, trace: index, ariaCurrent: String(index === chosen) };
    const health = bar([failed, "bad"], [suspect, "warning"], [missing, "missing"]);
    return el("button.item", { ...properties, onclick: () => show(index) }, el("span", {}, breakable(name)), health);
  }

  function revealChosen() {
    const item = list.querySelector("[aria-current=true]");
    if (item) list.parentNode.scrollTop = item.offsetTop - list.offsetTop - 100;
  }

  function filter(text) {
    const matching = indices.filter((index) => page.traces[index].name.toLowerCase().includes(text));
    footer.replaceChildren(paged(list, matching, drawItem, 200));
  }

  const search = searchBox(`Find among ${formatNumber(indices.length)}`, filter);
  const explorer = el("div.card.explorer", {}, el("aside", {}, search, el("div.items", {}, list, footer)), view);
  page.explore = (index, times) => {
    span = times?.map((time) => toChart(page.axis, time));
    show(index);
    revealChosen();
    // A history entry, so that Back returns to the row that was clicked.
    location.hash = explorer.closest("section").id;
    explorer.scrollIntoView({ block: "center" });
  };
  filter("");
  show(chosen);
  requestAnimationFrame(revealChosen);
  return explorer;
}
