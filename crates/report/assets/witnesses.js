// Brings a fault's witnesses into its channel's unit, by reduced major axis regression on sound readings nearby.

// The steps on each side of a fault at which both are sound, and the fewest that a line is fitted to.
const [NEARBY_PAIRS, FEWEST_PAIRS] = [300, 10];
// A witness whose spread is within this factor of the channel's, at about the same level, is drawn as it was read.
const LIKE_SPREAD = 1.5;
// Colours that no flag, fill or estimate has.
const WITNESS_COLOURS = [2, 7, 6];

function soundPairs(own, other, [start, end]) {
  const isSound = (steps, at) => steps.flag[at] < SUSPECT && steps.reading[at] != null;
  function walk(from, direction) {
    const pairs = [];
    for (let at = from; at >= 0 && at < own.x.length && pairs.length < NEARBY_PAIRS; at += direction) {
      const match = firstAtLeast(other.x, own.x[at]);
      if (other.x[match] === own.x[at] && isSound(own, at) && isSound(other, match))
        pairs.push([other.reading[match], own.reading[at]]);
    }
    return pairs;
  }
  return [...walk(firstAtLeast(own.x, start) - 1, -1), ...walk(firstAtLeast(own.x, end) + 1, 1)];
}

// The conversion of the first of each pair to the second, unless none is needed or none can be found.
function conversion(pairs, unitsDiffer) {
  if (pairs.length < FEWEST_PAIRS) return;
  const mean = (term) => pairs.reduce((sum, pair) => sum + term(pair), 0) / pairs.length;
  const [centreX, centreY] = [mean(([x]) => x), mean(([, y]) => y)];
  const [spreadX, spreadY] = [mean(([x]) => (x - centreX) ** 2), mean(([, y]) => (y - centreY) ** 2)].map(Math.sqrt);
  const ratio = spreadY / spreadX;
  const isAlike = Math.max(ratio, 1 / ratio) < LIKE_SPREAD && Math.abs(centreX - centreY) < Math.max(spreadX, spreadY);
  if (!(ratio > 0 && ratio < Infinity) || (isAlike && !unitsDiffer)) return;
  const slope = mean(([x, y]) => (x - centreX) * (y - centreY)) < 0 ? -ratio : ratio;
  return (x) => centreY + slope * (x - centreX);
}

// Lines for `traceChart`, of the traces `witnesses` beside `trace`, whose fault lasted for `span`.
function witnessLines(trace, witnesses, span, page) {
  return witnesses.map((witness, at) => {
    const pairs = soundPairs(unpack(trace, page.axis), unpack(witness, page.axis), span);
    const convert = conversion(pairs, trace.unit && witness.unit && trace.unit !== witness.unit);
    const line = convertedLine(witness, page, convert, seriesInk(WITNESS_COLOURS[at]), brokenWhereThinned(witness, page.axis));
    if (convert) line.series.label += " (scaled)";
    return line;
  });
}
