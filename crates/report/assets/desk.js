// The review desk: one fault at a time beside its witnesses, over a table whose order and filter set the way through.

const VERDICTS = { remove: "accepted", keep: "overruled" };

function drawDesk({ faults, tests }, page) {
  const { axis, notes, traces } = page;
  const stretch = ({ trace, times: [start, end] }) => ({ channel: traces[trace].name, start, end });
  const [heading, account, view, progress] = [el("h3"), el("p"), el("div"), el("span.hint", { role: "status" })];
  const comment = el("input", { placeholder: "Comment (C)", ariaLabel: "Comment", onchange: amend });
  let current;

  function verdictCell(fault) {
    const verdict = () => notes.verdict(stretch(fault));
    return {
      get text() {
        return VERDICTS[verdict()] ?? "open";
      },
      get tone() {
        return ACTION_TONES[verdict()] ?? "plain";
      },
    };
  }

  function row(fault) {
    const { name } = traces[fault.trace];
    const cells = [
      { text: name, draw: () => el("button.link", { type: "button", onclick: () => visit(fault) }, breakable(name)) },
      { text: fault.kind, tone: fault.tone },
      fault.test,
      { time: fault.times[0] },
      fault.lasts ? { text: "still going", tone: "warning" } : { time: fault.times[1] },
      fault.steps,
      { text: fault.size[0], value: fault.size[1] },
      verdictCell(fault),
    ];
    return Object.assign(cells, { fault });
  }

  const counts = Map.groupBy(faults, (fault) => fault.trace);
  const option = ([trace, { length }]) => el("option", { value: trace }, `${traces[trace].name} (${length})`);
  const options = [...counts].sort(([a], [b]) => a - b).map(option);
  const channel = el("select", { ariaLabel: "Channel" }, el("option", { value: "" }, "All channels"), options);
  const table = drawTable(
    { header: ["Channel", "Kind", "Test", "From", "To", "Steps", "Size", "Verdict"], rows: faults.map(row) },
    page,
    {
      admits: ({ fault }) => !channel.value || fault.trace === +channel.value,
      isCurrent: ({ fault }) => fault === current,
    },
  );
  const queue = () => table.matching().map((row) => row.fault);

  function explain({ times, lasts, steps, size, test, witnesses, peers }) {
    const [from, to] = times.map((time) => shownTime(axis, toChart(axis, time)));
    const names = (indices) => indices.map((index) => traces[index].name).join(", ");
    const period = steps === 1 ? `At ${from}` : `From ${from} to ${to}, ${formatNumber(steps)} steps`;
    const others = peers.length ? `It needed no witness. For comparison: ${names(peers)}.` : "It has no witness.";
    return [
      `${period}${lasts ? ", and still going" : ""}. ${size[1] ? `Typical error: ${size[0]}. ` : ""}`,
      el("b", {}, `Called by the ${test} test:`),
      ` ${tests[test]}. ${witnesses.length ? `Witnesses: ${names(witnesses)}.` : others}`,
    ];
  }

  // `span` is where the chart starts, if not on the fault.
  function show(fault, span) {
    const trace = traces[(current = fault).trace];
    const lasted = fault.times.map((time) => toChart(axis, time));
    const others = [...fault.witnesses, ...fault.peers].map((index) => traces[index]);
    const chart = markableChart(trace, page, {
      span: span ?? fault.span.map((time) => toChart(axis, time)),
      beside: witnessLines(trace, others, lasted, page),
      shades: [[...lasted, "warning"]],
      onZoom: (zoomed, isStart) => isStart || page.remember(address(fault), zoomed),
    });
    view.replaceChildren(chart);
    account.replaceChildren(...explain(fault));
    comment.value = notes.find(stretch(fault))?.comment ?? "";
    update();
  }

  function update() {
    const [waiting, { text, tone }] = [queue(), verdictCell(current)];
    const badges = [el(`span.badge.${current.tone}`, {}, current.kind), el(`span.badge.${tone}`, {}, text)];
    heading.replaceChildren(el("span", {}, breakable(traces[current.trace].name)), ...badges);
    const decided = waiting.filter((fault) => notes.verdict(stretch(fault))).length;
    const place = waiting.includes(current) ? `${formatNumber(waiting.indexOf(current) + 1)} of ` : "";
    progress.textContent = `${place}${formatNumber(waiting.length)}, ${formatNumber(decided)} decided`;
    view.querySelector(".plot").plot?.redraw(false);
    table.refresh();
  }

  const address = (fault) => ({ fault: traces[fault.trace].name, start: writtenTime(axis, fault.times[0]) });

  function go(fault) {
    show(fault);
    page.remember(address(fault));
  }

  function visit(fault) {
    page.leave();
    go(fault);
    desk.scrollIntoView();
  }

  // `waiting` is the queue as it was before a verdict, which may filter the fault out of it.
  function step(direction, waiting = queue()) {
    const next = waiting.includes(current) ? waiting[waiting.indexOf(current) + direction] : waiting[0];
    if (next) go(next);
    else update();
  }

  function decide(action) {
    const waiting = queue();
    notes.add({ ...stretch(current), action, value: null, comment: comment.value.trim() });
    step(1, waiting);
  }

  function amend() {
    const note = notes.find(stretch(current));
    if (note) notes.add({ ...note, comment: comment.value.trim() });
  }

  const commands = {
    k: ["Previous", () => step(-1)],
    j: ["Next", () => step(1)],
    a: ["Accept", () => decide("remove"), "The fault is real: remove these readings"],
    o: ["Overrule", () => decide("keep"), "There is no fault: keep these readings"],
    u: ["Undo", () => notes.remove(notes.find(stretch(current))), "Withdraw your verdict on this fault"],
  };
  const keys = { m: () => view.firstChild.mark(), c: () => comment.focus(), s: () => notes.save() };
  const buttons = Object.entries(commands).map(([key, [label, onclick, title = ""]]) => {
    keys[key] = onclick;
    return el(
      "button.tool",
      { type: "button", onclick, title, ariaKeyShortcuts: key },
      label,
      el("kbd", { ariaHidden: true }, key.toUpperCase()),
    );
  });
  const desk = el("div.card.desk", {}, el("div.commands", {}, buttons, comment, channel, progress), heading, account, view);

  comment.addEventListener("keydown", (event) => ["Enter", "Escape"].includes(event.key) && comment.blur());
  // A letter gives a verdict only while its fault is in sight.
  addEventListener("keydown", (event) => {
    const [{ top, bottom }, key] = [view.getBoundingClientRect(), event.key.toLowerCase()];
    const isTyping = event.target.matches("input, select");
    if (top > innerHeight || bottom < 0 || isTyping || hasModifier(event) || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    keys[key]();
  });
  channel.onchange = () => {
    const [first] = queue();
    if (first) go(first);
    else update();
    channel.blur();
  };
  page.review = (trace) => {
    channel.value = trace;
    visit(counts.get(trace)[0]);
  };
  page.routes.fault = (name, span, { start }) => {
    const fault = faults.find((fault) => address(fault).fault === name && address(fault).start === start);
    if (fault) show(fault, span);
    return fault && desk;
  };
  show(faults[0]);
  notes.follow(update);
  table.changed = update;
  return el("div", {}, desk, table);
}
