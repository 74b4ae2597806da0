
// Zoomable charts on uPlot. Times are microseconds in the page's data and milliseconds on a chart.

const PALETTE_SIZE = 8;
const CHART_FONT = "12px system-ui, sans-serif";
const livePlots = new Set();

// A colour that follows the theme.
const ink = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const seriesInk = (index) => ink(`series-${index % PALETTE_SIZE}`);
const toChart = (axis, x) => (axis.time ? x / 1000 + 1000 * axis.time.offset : axis.seconds ? x / 1e6 : x);

// For each smallest tick, its label, then what is added on a new year, month, day, hour, minute or second.
const [SECOND, MINUTE, DAY] = [1000, 60_000, 86_400_000];
const DATE = "\n{D} {MMM} {YYYY}";
const TIME_TICKS = [
  [365 * DAY, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * DAY, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [DAY, "{D} {MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [MINUTE, "{HH}:{mm}", DATE, null, DATE, null, null, null, 1],
  [SECOND, "{HH}:{mm}:{ss}", DATE, null, DATE, null, null, null, 1],
  [0.001, "{mm}:{ss}.{fff}", DATE, null, DATE, null, null, null, 1],
];

function formatTime(ms) {
  return new Date(ms).toISOString().replace("T", " ").replace(/(:00)?\.000Z|Z/, "");
}

function axisName({ time, number, seconds }) {
  if (!time) return number ?? seconds;
  if (time.offset === null) return "Time";
  const distance = new Date(SECOND * Math.abs(time.offset)).toISOString().slice(11, 16);
  return time.offset ? `UTC${time.offset < 0 ? "−" : "+"}${distance}` : "UTC";
}

function axisOptions(x, y) {
  const common = { stroke: ink("muted"), font: CHART_FONT, labelFont: CHART_FONT, ticks: { show: false } };
  const grid = { stroke: ink("grid"), width: 1 };
  const values = (_, ticks) => ticks.map(formatNumber);
  const size = (_, labels) => 20 + 7 * Math.max(3, ...(labels ?? []).map((label) => label.length));
  const along = x.time ? { values: TIME_TICKS, size: 44, space: 70 } : { values, label: axisName(x), size: 30, space: 70 };
  return [
    { ...common, grid, ...along },
    { ...common, grid, values, size, label: y || undefined },
  ];
}

// Points with a gap on both sides, which a line would not show.
function lonePoints(plot, series) {
  const [values, [first, last]] = [plot.data[series], plot.series[0].idxs];
  const lone = [];
  for (let at = first; at <= last; at++) {
    if (values[at] != null && values[at - 1] === null && values[at + 1] === null) lone.push(at);
  }
  return lone;
}

function lineSeries(label, stroke, options) {
  const points = { show: false, filter: lonePoints, size: 4, width: 0, fill: stroke };
  return { label, stroke, width: 1.25, points, ...options };
}

function dotSeries(label, stroke, size = 5) {
  return { label, stroke, fill: stroke, paths: () => null, points: { show: true, size, width: 0, fill: stroke } };
}

// Gives the chart's element, and `zoom(min, max)`. `span` is where it starts; `onZoom` hears of each change.
function zoomable({ title, x, y, yScale = {}, data, series, bands, span, onZoom, height = 300 }) {
  const whole = [data[0][0], data[0].at(-1)];
  const formatX = x.time ? formatTime : formatNumber;
  const shown = (format) => (_, value) => (value == null ? "–" : format(value));
  const options = {
    height,
    ms: 1,
    bands,
    tzDate: (ms) => uPlot.tzDate(new Date(ms), "UTC"),
    scales: { x: { time: Boolean(x.time) }, y: yScale },
    axes: axisOptions(x, y),
    cursor: { y: false, points: { size: 6 } },
    series: [
      { label: axisName(x), value: shown(formatX) },
      ...series.map((one) => ({ value: shown(formatNumber), ...one })),
    ],
    hooks: { setScale: [(plot, key) => key === "x" && onZoom?.([plot.scales.x.min, plot.scales.x.max])] },
  };
  const host = el("div.plot", { style: `min-height: ${height + 30}px` });
  let plot;

  function zoom(min, max) {
    const width = Math.min(max - min, whole[1] - whole[0]);
    min = Math.max(whole[0], Math.min(min, whole[1] - width));
    if (width > 0) plot.setScale("x", { min, max: min + width });
  }

  // Moves each edge by a share of the visible width.
  function move(left, right) {
    const { min, max } = plot.scales.x;
    zoom(min + left * (max - min), max + right * (max - min));
  }

  const sizes = new ResizeObserver(() => {
    const width = host.clientWidth;
    if (!host.isConnected) {
      sizes.disconnect();
      livePlots.delete(plot);
      plot?.destroy();
    } else if (width && plot) {
      if (width !== plot.width) plot.setSize({ width, height });
    } else if (width) {
      requestAnimationFrame(() => {
        if (plot) return;
        plot = host.plot = new uPlot({ ...options, width }, data, host);
        livePlots.add(plot);
        if (span) zoom(...span);
      });
    }
  });
  sizes.observe(host);

  const tools = el(
    "span.tools",
    {},
    button("‹", () => move(-0.5, -0.5), "Earlier"),
    button("›", () => move(0.5, 0.5), "Later"),
    button("+", () => move(0.25, -0.25), "Zoom in (or drag across the chart)"),
    button("−", () => move(-0.5, 0.5), "Zoom out"),
    button("All", () => zoom(...whole), "Show all (or double-click the chart)"),
  );
  return el("figure", {}, el("figcaption", {}, el("span", {}, title), tools), host);
}

// Puts series with different x on one axis. Lines step over the points of the others.
function aligned(series) {
  if (series.every(({ style }) => style !== "dots")) return uPlot.join(series.map(({ x, y }) => [x, y]));
  const points = series.flatMap(({ x, y }, index) => x.map((x, at) => ({ x, y: y[at], index })));
  points.sort((a, b) => a.x - b.x);
  const column = (_, index) => points.map((point) => (point.index === index ? point.y : undefined));
  return [points.map((point) => point.x), ...series.map(column)];
}

function drawChart({ title, x, y, series }) {
  const data = aligned(series.map((one) => ({ ...one, x: one.x.map((value) => toChart(x, value)) })));
  let colours = 0;
  const styled = series.map(({ name, style, x }) => {
    if (style === "guide") return lineSeries(name, ink("muted"), { dash: [6, 5] });
    const colour = seriesInk(colours++);
    if (style === "line") return lineSeries(name, colour, { width: 1.5 });
    return x.length > 300 ? dotSeries(name, () => `${colour()}70`, 4) : dotSeries(name, colour);
  });
  return el("div.card", {}, zoomable({ title, x, y, data, series: styled }));
}
