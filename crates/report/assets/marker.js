// A trace's chart with its notes shaded, and a form that makes a note of any stretch.

const ACTIONS = { remove: "Remove: they are bad", keep: "Keep: they are sound", calibrated: "Calibrated: it drifted" };

// Gives the chart and the form in one element, whose `mark()` opens the form. The options are those of `traceChart`.
function markableChart(trace, page, { shades = [], ...options }) {
  const { axis, notes } = page;
  if (!notes) return traceChart(trace, page, options);
  const step = toChart(axis, trace.step);
  const field = (label, control) => el("label", {}, el("span.hint", {}, label), control);
  const [from, to] = [0, 1].map(() => el("input", { required: true, oninput: check }));
  const action = el(
    "select",
    { onchange: check },
    Object.entries(ACTIONS).map(([value, text]) => el("option", { value }, text)),
  );
  const [value, comment] = [el("input", { type: "number", step: "any", required: true }), el("input")];
  const fields = [
    field("From", from),
    field("To", to),
    field("The readings", action),
    field("Too high at the end by", value),
    field("Comment", comment),
  ];
  const form = el(
    "form.marker",
    { hidden: true },
    fields,
    el("button.tool.strong", {}, "Add note"),
    button("Cancel", () => open(false)),
  );
  const ends = () => [from, to].map((input) => parseTime(axis, input.value));

  function shaded() {
    const place = (time, open) => (time == null ? open : toChart(axis, time));
    const stretches = notes
      .on(trace.name)
      .map((note) => [place(note.start, -Infinity), place(note.end, Infinity), ACTION_TONES[note.action]]);
    const all = [...shades, ...stretches, ...(form.hidden ? [] : [[...ends(), "accent"]])];
    return all.map(([from, to, tone]) => [from - step / 2, to + step / 2, tone]);
  }

  function check() {
    const [start, end] = ends();
    const example = `Write it like ${shownTime(axis, unpack(trace, axis).x[0])}`;
    from.setCustomValidity(Number.isFinite(start) ? "" : example);
    to.setCustomValidity(!Number.isFinite(end) ? example : end < start ? "It ends before it starts" : "");
    value.parentNode.hidden = value.disabled = action.value !== "calibrated";
    chart.host.plot?.redraw(false);
  }

  // Takes the steps within a span, or the nearest one.
  function select([left, right]) {
    const { x } = unpack(trace, axis);
    const snap = (place, round) => {
      const known = x[Math.min(firstAtLeast(x, place), x.length - 1)];
      return known + step * round((place - known) / step);
    };
    const inside = [snap(left, Math.ceil), snap(right, Math.floor)];
    const nearest = snap((left + right) / 2, Math.round);
    [from.value, to.value] = (inside[0] <= inside[1] ? inside : [nearest, nearest]).map((place) => shownTime(axis, place));
    check();
  }

  function open(isOpen) {
    const { plot } = chart.host;
    if (!plot) return;
    [form.hidden, opener.ariaExpanded, plot.cursor.drag.setScale] = [!isOpen, String(isOpen), !isOpen];
    select([plot.scales.x.min, plot.scales.x.max]);
    (isOpen ? action : chart.host).focus({ preventScroll: true });
  }

  form.addEventListener("keydown", (event) => event.key === "Escape" && open(false));
  form.onsubmit = (event) => {
    event.preventDefault();
    const [start, end] = ends().map((place) => fromChart(axis, place));
    const error = value.disabled ? null : value.valueAsNumber;
    notes.add({ channel: trace.name, start, end, action: action.value, value: error, comment: comment.value.trim() });
    form.reset();
    open(false);
  };
  const opener = button("Mark a stretch", () => open(form.hidden));
  const chart = traceChart(trace, page, {
    ...options,
    shaded,
    onSelect: (span) => form.hidden || select(span),
    tools: [opener],
  });
  form.prepend(
    el("p.hint", {}, "The stretch is what the chart shows. Drag across the chart or edit the times to change it."),
  );
  return el("div", { mark: () => open(true) }, chart, form);
}
