// The members of a group on one chart, in the unit of the first.

// A line of another channel's readings through `convert`. The legend gives the reading, and what it became.
function convertedLine(trace, page, convert, colour, options) {
  const { x, reading, flag } = unpack(trace, page.axis);
  const y = reading.map((value, at) => (value == null || flag[at] === FAILED ? null : (convert?.(value) ?? value)));
  function value(plot, drawn, _series, at) {
    if (drawn == null) return "–";
    const read = reading[firstAtLeast(x, plot.data[0][at])];
    return read === drawn ? formatNumber(read) : `${formatNumber(read)} → ${formatNumber(Number(drawn.toPrecision(5)))}`;
  }
  return { x, y, series: lineSeries(trace.name, colour, { ...options, width: 1, value }) };
}

function drawOverlay([first, ...others], page) {
  const [card, reference] = [el("div.card"), page.traces[first[0]]];
  let span = latest(unpack(reference, page.axis));

  function show(skipped) {
    const members = [first, ...others.slice(skipped, skipped + PALETTE_SIZE - 1)];
    const lines = members.map(([index, polynomial], at) => {
      const convert = (x) => polynomial.reduceRight((sum, factor) => sum * x + factor, 0);
      return convertedLine(page.traces[index], page, convert, seriesInk(at));
    });
    const isThinned = members.some(([index]) => page.traces[index].bucket > 1);
    const hints = [
      `${members.length} of ${formatNumber(others.length + 1)} members, converted to ${reference.name}, without failed readings.`,
      isThinned ? "Each is thinned to its own extremes." : "",
    ];
    const chart = zoomable({
      title: el("span.hint", {}, hints.join(" ")),
      name: `The group of ${reference.name}`,
      x: page.axis,
      y: reference.unit,
      data: uPlot.join(lines.map(({ x, y }) => [x, y])),
      series: lines.map(({ series }) => series),
      span,
      onZoom: (zoomed) => (span = zoomed),
      height: 260,
    });
    card.querySelector("figure")?.remove();
    card.append(chart);
  }

  if (others.length >= PALETTE_SIZE) {
    const starts = [...others.keys()].filter((at) => at % (PALETTE_SIZE - 1) === 0);
    const option = (at) =>
      el("option", { value: at }, `Members ${at + 2} to ${Math.min(at + PALETTE_SIZE, others.length + 1)}`);
    card.append(
      el("select", { ariaLabel: "Members to draw", onchange: (event) => show(+event.target.value) }, starts.map(option)),
    );
  }
  show(0);
  return card;
}
