
// A channel's readings, estimates, band and flags. `src/encode.rs` describes the bytes.

const [SUSPECT, FAILED] = [3, 4];

function openTrace([name, caption, shares, first, tick, step, stretch, exponent, packed]) {
  return { name, caption, shares, first, tick, step, stretch, exponent, packed };
}

function unpack({ first, tick, step, stretch, exponent, packed }) {
  const bytes = atob(packed);
  let [at, time, level] = [0, first, 0];
  // Arithmetic, because bit operators stop at 32 bits.
  function next() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = bytes.charCodeAt(at++);
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }
  function nextLevel() {
    const change = next();
    return (level += change % 2 ? -(change + 1) / 2 : change / 2);
  }
  const real = (whole) => (exponent < 0 ? whole / 10 ** -exponent : whole * 10 ** exponent);
  const points = [];
  while (at < bytes.length) {
    const head = next();
    const elapsed = Math.floor(head / 16) * tick;
    // Time jumped further than thinning explains: break the lines.
    if (elapsed > 3 * stretch * step) points.push({ time: time + step });
    time += elapsed;
    const point = { time, flag: (head & 3) + 1 };
    if (head & 8) point.reading = real(nextLevel());
    if (head & 4) {
      point.estimate = real(nextLevel());
      point.low = real(level - next());
      point.high = real(level + next());
    }
    points.push(point);
  }
  return points;
}

// Lines that are there to be compared start on their last few hundred readings, if all would be a blur.
function latest(points, page) {
  const read = points.filter((point) => point.reading != null);
  if (read.length < 2000) return { hint: "" };
  const span = [read.at(-400), read.at(-1)].map((point) => toChart(page.axis, point.time));
  return { span, hint: " It starts on the latest part." };
}

function column(points, pick) {
  return points.map((point) => pick(point) ?? null);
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

function traceChart(trace, page, [readingName, estimateName], options) {
  const points = unpack(trace);
  const { hint = "", ...start } = options ?? latest(points, page);
  const flagged = (flag) => (point) => (point.flag === flag ? point.reading : null);
  const size = points.filter((point) => point.flag >= SUSPECT && point.reading != null).length > 100 ? 3.5 : 7;
  const edge = (label) => ({ label, stroke: ink("band"), fill: null, width: 0, points: { show: false } });
  const layers = [
    [edge("90% low"), (point) => point.low],
    [edge("90% high"), (point) => point.high],
    [lineSeries(estimateName, ink("estimate")), (point) => point.estimate],
    [lineSeries(readingName, ink("reading"), { width: 1 }), (point) => point.reading],
    ...[
      [dotSeries("Suspect", ink("warning"), size), flagged(SUSPECT)],
      [dotSeries("Failed", ink("bad"), size), flagged(FAILED)],
    ].filter(([, pick]) => points.some((point) => pick(point) != null)),
  ];
  const detail = trace.stretch > 1 ? `Lowest and highest of every ${formatNumber(trace.stretch)} steps. ` : "";
  return zoomable({
    title: el("span.hint", {}, `${detail}Drag to zoom.${hint}`),
    x: page.axis,
    data: [points.map((point) => toChart(page.axis, point.time)), ...layers.map(([, pick]) => column(points, pick))],
    series: layers.map(([series]) => series),
    yScale: { range: rangeOfLines },
    bands: [{ series: [2, 1], fill: ink("band") }],
    ...start,
  });
}

function drawForecast(index, page) {
  return el("div.card", {}, traceChart(page.traces[index], page, ["Actual", "Prediction"]));
}

function drawOverlay(members, page) {
  const tables = members.map(([index, polynomial]) => {
    const points = unpack(page.traces[index]);
    const convert = (x) => Number(polynomial.reduceRight((sum, factor) => sum * x + factor, 0).toPrecision(6));
    const usable = ({ reading, flag }) => (reading == null || flag === FAILED ? null : convert(reading));
    return [points.map((point) => toChart(page.axis, point.time)), column(points, usable)];
  });
  const series = members.map(([index], at) => lineSeries(page.traces[index].name, seriesInk(at), { width: 1 }));
  const { span, hint } = latest(unpack(page.traces[members[0][0]]), page);
  const title = el("span.hint", {}, `Converted to ${series[0].label}, without failed readings.${hint}`);
  return el("div.card", {}, zoomable({ title, x: page.axis, data: uPlot.join(tables), series, span, height: 260 }));
}
