// Zoomable charts on uPlot.

const PALETTE_SIZE = 12;
const CHART_FONT = "12px system-ui, sans-serif";
const livePlots = new Set();

// A colour that follows the theme: a function for the canvas, with its `css` for the legend.
function ink(name) {
  return Object.assign(() => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`), {
    css: `var(--${name})`,
  });
}

const seriesInk = (index) => ink(`series-${index % PALETTE_SIZE}`);

// For each smallest tick, its label, then what is added on a new year, month, day, hour, minute or second.
const DATE = "\n{D} {MMM} {YYYY}";
const TIME_TICKS = [
  [365 * DAY, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * DAY, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [DAY, "{D} {MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [MINUTE, "{HH}:{mm}", DATE, null, DATE, null, null, null, 1],
  [SECOND, "{HH}:{mm}:{ss}", DATE, null, DATE, null, null, null, 1],
  [0.001, "{mm}:{ss}.{fff}", DATE, null, DATE, null, null, null, 1],
];

function axisOptions(x, y) {
  const common = { stroke: ink("muted"), font: CHART_FONT, labelFont: CHART_FONT, ticks: { show: false } };
  const grid = { stroke: ink("grid"), width: 1 };
  const values = (_, ticks) => ticks.map(formatNumber);
  const size = (_, labels) => 20 + 7 * Math.max(3, ...(labels ?? []).map((label) => label.length));
  const along = x.time ? { values: TIME_TICKS, size: 44, space: 84 } : { values, label: axisName(x), size: 30, space: 70 };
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
    if (values[at] != null && (!at || values[at - 1] === null) && (at + 1 === values.length || values[at + 1] === null))
      lone.push(at);
  }
  return lone;
}

// Its points show where they are far apart, where they are alone, and where `marked` gives their positions.
function lineSeries(label, stroke, { marked = () => [], ...options } = {}) {
  const filter = (plot, series, areFarApart) =>
    areFarApart ? null : [...lonePoints(plot, series), ...marked(plot, series)];
  return { label, stroke, width: 1.25, points: { filter, space: 10, size: 4, width: 0, fill: stroke }, ...options };
}

function dotSeries(label, stroke, size = 5) {
  return {
    label,
    stroke,
    isDots: true,
    fill: stroke,
    paths: () => null,
    points: { show: true, size, width: 0, fill: stroke },
  };
}

// Tints stretches, each given as its two ends and a tone.
function shade({ ctx, bbox, valToPos }, stretches) {
  const pixel = (x) => Math.max(bbox.left, Math.min(bbox.left + bbox.width, valToPos(x, "x", true)));
  ctx.save();
  ctx.globalAlpha = 0.14;
  for (const [from, to, tone] of stretches) {
    ctx.fillStyle = ink(tone === "plain" ? "muted" : tone)();
    ctx.fillRect(pixel(from), bbox.top, pixel(to) - pixel(from), bbox.height);
  }
  ctx.restore();
}

// Gives the chart's element. `span` is where it starts, and `onZoom` hears of that and of each change.
// The legend gives every series at one position, which `pointAt` may choose, and never a neighbour's value.
function zoomable({
  title,
  name = title,
  x,
  y,
  yScale = {},
  data,
  series,
  bands,
  span,
  height = 300,
  tools = [],
  ...events
}) {
  const { onZoom, onSelect, shaded, pointAt = (_plot, nearest) => nearest } = events;
  const whole = [data[0][0], data[0].at(-1)];
  const shown = (format) => (_, value) => (value == null ? "–" : format(value));
  const legendInk = (part) => (_, at) => series[at - 1][part]?.css ?? series[at - 1][part]?.();
  let [plot, isStart] = [null, true];

  function selected({ select: { left, width }, posToVal, setSelect }) {
    if (!width) return;
    onSelect?.([posToVal(left, "x"), posToVal(left + width, "x")]);
    setSelect({ width: 0, height: 0 }, false);
  }

  function scaled({ scales }, key) {
    if (key !== "x") return;
    onZoom?.([scales.x.min, scales.x.max], isStart);
    isStart = false;
  }

  const options = {
    height,
    ms: 1,
    bands,
    tzDate: (ms) => uPlot.tzDate(new Date(ms + (x.time ? SECOND * offsetAt(x, ms) : 0)), "UTC"),
    scales: { x: { time: Boolean(x.time) }, y: yScale },
    axes: axisOptions(x, y),
    legend: { markers: { stroke: legendInk("stroke"), fill: legendInk("fill") } },
    cursor: { y: false, points: { size: 6 }, dataIdx: (plot, _series, nearest) => pointAt(plot, nearest) },
    series: [
      { label: axisName(x), value: shown((value) => shownTime(x, value)) },
      ...series.map((one) => ({ value: shown(formatNumber), ...one })),
    ],
    hooks: {
      setScale: [scaled],
      setSelect: [(plot) => plot.cursor.drag.setScale || selected(plot)],
      drawAxes: [(plot) => shaded && shade(plot, shaded())],
    },
  };
  const label = { role: "group", tabIndex: 0, ariaLabel: `Chart: ${name}. ${CHART_KEYS}` };
  const host = el("div.plot", { ...label, style: `min-height: ${height + 30}px`, fit });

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

  function fit(width) {
    if (!width || width === plot?.width) return;
    if (plot) return plot.setSize({ width, height });
    plot = host.plot = new uPlot({ ...options, width }, data, host);
    livePlots.add(plot);
    followFingers(plot, zoom);
    if (span) zoom(...span);
  }

  const sizes = new ResizeObserver(() => {
    if (host.isConnected) return requestAnimationFrame(() => fit(host.fixedWidth ?? host.clientWidth));
    sizes.disconnect();
    livePlots.delete(plot);
    plot?.destroy();
  });
  sizes.observe(host);

  const showAll = () => zoom(...whole);
  followKeys(host, { move, showAll });
  const buttons = el(
    "span.tools",
    {},
    tools,
    button("‹", () => move(-0.5, -0.5), "Earlier"),
    button("›", () => move(0.5, 0.5), "Later"),
    button("+", () => move(0.25, -0.25), "Zoom in (or drag across the chart)"),
    button("−", () => move(-0.5, 0.5), "Zoom out"),
    button("All", showAll, "Show all (or double-click the chart)"),
  );
  return el("figure", { host }, el("figcaption", {}, el("span", {}, title), buttons), host);
}

// The position of the dot that is nearest to the cursor, across and up.
function nearestDot(plot) {
  const [{ left, top }, [x]] = [plot.cursor, plot.data];
  let [nearest, least] = [0, Infinity];
  plot.series.forEach(({ show, isDots }, series) => {
    for (let at = 0; show && isDots && at < x.length; at++) {
      const y = plot.data[series][at];
      const distance = y == null ? Infinity : Math.hypot(plot.valToPos(x[at], "x") - left, plot.valToPos(y, "y") - top);
      if (distance < least) [nearest, least] = [at, distance];
    }
  });
  return nearest;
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
    if (style === "guide") return lineSeries(name, ink("muted"), { dash: [6, 5], points: { show: false }, value: () => "" });
    const colour = seriesInk(colours++);
    if (style === "line") return lineSeries(name, colour, { width: 1.5 });
    return x.length > 300 ? dotSeries(name, () => `${colour()}70`, 4) : dotSeries(name, colour);
  });
  const pointAt = series.some(({ style }) => style === "dots") ? nearestDot : undefined;
  return el("div.card", {}, zoomable({ title, x, y, data, series: styled, pointAt }));
}
