// Moves a chart by keyboard and by touch. uPlot itself knows only the mouse.

const CHART_KEYS =
  "Left and right arrows move, plus and minus zoom, 0 shows all, and Shift with an arrow reads the next step.";

function followKeys(host, { move, showAll }) {
  function read(direction) {
    const { plot } = host;
    const [first, last] = plot.series[0].idxs;
    const at = Math.max(first, Math.min(last, (plot.cursor.idx ?? (first + last) >> 1) + direction));
    plot.setCursor({ left: plot.valToPos(plot.data[0][at], "x"), top: 0 });
    // Several steps may share a pixel.
    plot.setLegend({ idx: at });
  }
  const keys = {
    ArrowLeft: (event) => (event.shiftKey ? read(-1) : move(-0.25, -0.25)),
    ArrowRight: (event) => (event.shiftKey ? read(1) : move(0.25, 0.25)),
    "+": () => move(0.25, -0.25),
    "=": () => move(0.25, -0.25),
    "-": () => move(-0.5, 0.5),
    0: showAll,
  };
  host.onkeydown = (event) => {
    if (!host.plot || hasModifier(event) || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key](event);
  };
}

// Each finger holds on to the place that it first touched, so one pans and two zoom.
function followFingers(plot, zoom) {
  const fingers = new Map();
  const share = (event) => (event.clientX - plot.over.getBoundingClientRect().left) / plot.over.clientWidth;
  function grasp() {
    const { min, max } = plot.scales.x;
    fingers.forEach((finger) => (finger.x = min + finger.share * (max - min)));
  }
  plot.over.onpointerdown = (event) => {
    if (event.pointerType !== "touch") return;
    fingers.set(event.pointerId, { share: share(event) });
    grasp();
  };
  plot.over.onpointermove = (event) => {
    if (!fingers.has(event.pointerId)) return;
    fingers.get(event.pointerId).share = share(event);
    const [first, second] = fingers.values();
    const width = second ? (second.x - first.x) / (second.share - first.share) : plot.scales.x.max - plot.scales.x.min;
    if (width > 0 && width < Infinity) zoom(first.x - first.share * width, first.x + (1 - first.share) * width);
  };
  plot.over.onpointerup = plot.over.onpointercancel = (event) => fingers.delete(event.pointerId) && grasp();
}
