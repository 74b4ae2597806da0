// A list of traces beside the chart of the chosen one. The zoom carries over from one to the next.

function traceItem(trace, onclick) {
  return el(
    "button.item",
    { type: "button", title: trace.name, onclick },
    el("span", {}, breakable(trace.name)),
    healthBar(trace),
  );
}

function drawExplorer(indices, page) {
  const [list, footer, view] = [el("div"), el("div"), el("div.view")];
  // It opens on the trace with the most failed readings, where there is most to see.
  const failed = (index) => page.traces[index].shares[2];
  let [chosen, span] = [indices.reduce((worst, index) => (failed(index) > failed(worst) ? index : worst))];

  function show(index) {
    const trace = page.traces[(chosen = index)];
    for (const item of list.children) item.ariaCurrent = String(item.trace === index);
    function onZoom(zoomed, isStart) {
      span = zoomed;
      if (!isStart) remember();
    }
    const chart = markableChart(trace, page, { span, height: 360, onZoom });
    view.replaceChildren(el("h3", {}, breakable(trace.name)), el("p.hint", {}, trace.caption), chart);
  }

  const remember = () => page.remember({ channel: page.traces[chosen].name }, span);

  function drawItem(index) {
    const item = traceItem(page.traces[index], () => {
      show(index);
      remember();
    });
    return Object.assign(item, { trace: index, ariaCurrent: String(index === chosen) });
  }

  function revealChosen() {
    const item = list.querySelector("[aria-current=true]");
    if (item) list.parentNode.scrollTop = item.offsetTop - list.offsetTop - 100;
  }

  function filter(matches) {
    const matching = indices.filter((index) => matches?.(page.traces[index].name) ?? true);
    const more = paged(list, matching, drawItem, 200);
    footer.replaceChildren(matching.length ? more : nothingFound("channel"));
  }

  function open(index, zoomed) {
    span = zoomed;
    show(index);
    revealChosen();
    return explorer;
  }

  const search = searchBox(`Find among ${formatNumber(indices.length)}`, filter);
  const explorer = el("div.card.explorer", {}, el("aside", {}, search, el("div.items", {}, list, footer)), view);
  page.explore = (index, times) => {
    page.leave();
    open(
      index,
      times?.map((time) => toChart(page.axis, time)),
    ).scrollIntoView();
    remember();
  };
  page.routes.channel = (name, zoomed) => {
    const index = indices.find((index) => page.traces[index].name === name);
    return index === undefined ? null : open(index, zoomed);
  };
  page.notes?.follow(() => view.querySelector(".plot")?.plot?.redraw(false));
  filter(null);
  show(chosen);
  requestAnimationFrame(revealChosen);
  return explorer;
}
