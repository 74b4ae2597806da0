// The chart of a channel's readings, estimates, band, fills and flags.

// Kept steps of a thinned trace that are further apart than this many pixels are not joined as if nothing lay between.
const WIDEST_JOIN = 8;

// Lines that are there to be compared start on their last few hundred readings, if all would be a blur.
function latest({ x, reading }) {
  const read = x.filter((_, at) => reading[at] != null);
  return read.length < 2000 ? undefined : [read.at(-400), read.at(-1)];
}

// Fits the band too, but lets a very wide one run off the chart rather than flatten the lines.
function rangeOfLines(plot, low, high) {
  if (low == null) return [0, 1];
  const lines = plot.series.slice(3).filter((series) => series.show && Number.isFinite(series.min));
  const [min, max] = [Math.min(...lines.map((line) => line.min)), Math.max(...lines.map((line) => line.max))];
  const room = max > min ? (max - min) / 4 : Infinity;
  const [from, to] = room < Infinity ? [Math.max(low, min - room), Math.min(high, max + room)] : [low, high];
  const margin = (to - from) / 25 || Math.abs(to) / 10 || 1;
  return [from - margin, to + margin];
}

// Options for a line of a thinned trace: it breaks, and shows its points, where steps were visibly left out.
function brokenWhereThinned(trace, axis) {
  if (trace.bucket === 1) return {};
  const step = toChart(axis, trace.step);
  function leaps(plot, series) {
    const [x, y, found] = [plot.data[0], plot.data[series], []];
    const widest = Math.max(1.5 * step, plot.posToVal(WIDEST_JOIN, "x") - plot.scales.x.min);
    let before;
    for (let at = 0; at < x.length; at++) {
      if (y[at] != null && y[before] != null && x[at] - x[before] > widest) found.push([before, at]);
      if (y[at] !== undefined) before = at;
    }
    return found.filter(([from, to]) => x[to] >= plot.scales.x.min && x[from] <= plot.scales.x.max);
  }
  const pixels = (plot, leap) => leap.map((at) => Math.round(plot.valToPos(plot.data[0][at], "x", true)));
  return {
    gaps: (plot, series, _first, _last, gaps) =>
      [...gaps, ...leaps(plot, series).map((leap) => pixels(plot, leap))].sort((a, b) => a[0] - b[0]),
    marked: (plot, series) => leaps(plot, series).flat(),
  };
}

// Says how many of the steps between `from` and `to` a chart of this trace has.
function detailText(trace, axis, [from, to]) {
  if (trace.bucket === 1) return "Every step is drawn.";
  const [{ x }, step] = [unpack(trace, axis), toChart(axis, trace.step)];
  const kept = x.filter((at) => from <= at && at <= to).length;
  const all = Math.floor((to - from) / step);
  if (kept >= all) return "Every step is drawn here.";
  return `Thinned to ${formatNumber(kept)} of ${formatNumber(all + 1)} steps: the extremes of every ${formatNumber(trace.bucket)}.`;
}

// `beside` are further lines, each with its `series`, `x` and `y`. The other options are those of `zoomable`.
function traceChart(trace, page, { isForecast, beside = [], ...options }) {
  const { x, flag, reading, estimate, low, high } = unpack(trace, page.axis);
  const broken = brokenWhereThinned(trace, page.axis);
  const where = (values, test) => values.map((value, at) => (test(flag[at]) ? value : null));
  const givesWay = { [FAILED]: true, [SUSPECT]: trace.replacesSuspect, [MISSING]: !trace.isSampled };
  const isFill = (flag) => !isForecast && givesWay[flag];
  const [suspect, failed] = [SUSPECT, FAILED].map((code) => where(reading, (flag) => flag === code));
  const size = flag.filter((flag) => flag === SUSPECT || flag === FAILED).length > 100 ? 4 : 7;
  const rounded = (_, value) => (value == null ? "–" : formatNumber(Number(value.toPrecision(9))));
  const edge = (label) => ({ label, stroke: ink("band"), fill: null, width: 0, points: { show: false }, value: rounded });
  const ifAny = (series, values) => (values.some((value) => value != null) ? [[series, values]] : []);
  const faint = {
    label: "Steps left out",
    stroke: ink("missing"),
    dash: [2, 5],
    points: { show: false },
    value: () => "",
  };
  const under = [
    [edge("90% low"), low],
    [edge("90% high"), high],
    [lineSeries(isForecast ? "Prediction" : "Estimate", ink("estimate"), broken), where(estimate, (flag) => !isFill(flag))],
    ...(trace.bucket > 1 ? [[faint, reading]] : []),
  ];
  const over = [
    [lineSeries(isForecast ? "Actual" : "Reading", ink("reading"), { ...broken, width: beside.length ? 1.75 : 1 }), reading],
    ...ifAny(lineSeries("Fill", ink("fill"), { ...broken, width: 2 }), where(estimate, isFill)),
    ...ifAny(dotSeries("Suspect", ink("warning"), size), suspect),
    ...ifAny(dotSeries("Failed", ink("bad"), size), failed),
  ];
  const table = (layers) => [x, ...layers.map(([, values]) => values)];
  const styles = (layers) => layers.map(([series]) => series);
  const title = el("span.hint");
  const partial = trace.hasEstimates ? "" : " There was room for estimates only at gaps and faults.";
  function onZoom(span, isStart) {
    title.textContent = detailText(trace, page.axis, span) + partial;
    options.onZoom?.(span, isStart);
  }
  return zoomable({
    ...options,
    title,
    name: trace.name,
    onZoom,
    x: page.axis,
    y: trace.unit,
    data: uPlot.join([table(under), ...beside.map((line) => [line.x, line.y]), table(over)]),
    series: [...styles(under), ...beside.map((line) => line.series), ...styles(over)],
    yScale: { range: rangeOfLines },
    bands: [{ series: [2, 1], fill: ink("band") }],
  });
}

function drawForecast(index, page) {
  const trace = page.traces[index];
  return el("div.card", {}, traceChart(trace, page, { isForecast: true, span: latest(unpack(trace, page.axis)) }));
}
