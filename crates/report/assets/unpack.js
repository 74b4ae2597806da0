// Reads a trace's Rice-coded columns. `src/pack` describes the bytes.

const [SUSPECT, FAILED, MISSING] = [3, 4, 9];
const PARTITION = 64;
const UNPACKED_KEPT = 32;

function openTrace([
  name,
  caption,
  unit,
  shares,
  step,
  bucket,
  [isSampled, replacesSuspect, hasEstimates],
  readings,
  estimates,
]) {
  return { name, caption, unit, shares, step, bucket, isSampled, replacesSuspect, hasEstimates, readings, estimates };
}

// It uses arithmetic, because bit operators stop at 32 bits.
class Unpacker {
  constructor(base64) {
    const text = atob(base64);
    this.bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    this.at = 0;
  }

  one() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  all(count) {
    const [values, bytes] = [new Float64Array(count), this.bytes];
    for (let first = 0; first < count; first += PARTITION) {
      const parameter = bytes[this.at++] - 1;
      let bit = 8 * this.at;
      const next = () => (bytes[bit >> 3] >> (bit++ & 7)) & 1;
      for (let at = first; parameter >= 0 && at < Math.min(count, first + PARTITION); at++) {
        let [quotient, remainder, place] = [0, 0, 1];
        while (!next()) quotient++;
        for (let left = parameter; left--; place *= 2) remainder += next() * place;
        values[at] = quotient * place + remainder;
      }
      this.at = Math.ceil(bit / 8);
    }
    return values;
  }

  runs() {
    const count = this.one();
    const [repeats, values, expanded] = [this.all(count), this.all(count), []];
    repeats.forEach((more, run) => {
      for (let left = more + 1; left--;) expanded.push(values[run]);
    });
    return expanded;
  }

  times() {
    let time = unzigzag(this.one());
    const tick = this.one();
    return [time, ...this.runs().map((ticks) => (time += ticks * tick))];
  }

  floats() {
    const [WHOLE, ABSENT] = [0, 1];
    const [decimals, sorts] = [unzigzag(this.one()), this.runs()];
    const count = sorts.filter((sort) => sort === WHOLE).length;
    const changes = count ? [this.one(), ...this.all(count - 1)] : [];
    const [scale, view] = [Number(`1e${Math.abs(decimals)}`), new DataView(this.bytes.buffer)];
    let [level, next] = [0, 0];
    return sorts.map((sort) => {
      if (sort === ABSENT) return null;
      if (sort !== WHOLE) return view.getFloat64((this.at += 8) - 8, true);
      level += unzigzag(changes[next++]);
      return decimals < 0 ? level * scale : level / scale;
    });
  }

  // The times of all chunks in order, and then their other columns. Of two steps at one time the first is kept.
  table(...kinds) {
    const chunks = [];
    while (this.at < this.bytes.length) chunks.push(["times", ...kinds].map((kind) => this[kind]()));
    const columns = [0, ...kinds].map((_, column) => [].concat(...chunks.map((chunk) => chunk[column])));
    const [times] = columns;
    if (times.every((time, at) => !at || times[at - 1] < time)) return columns;
    const sorted = [...times.keys()].sort((a, b) => times[a] - times[b]);
    const order = sorted.filter((row, at) => times[row] !== times[sorted[at - 1]]);
    return columns.map((column) => order.map((row) => column[row]));
  }
}

const unzigzag = (code) => (code % 2 ? -(code + 1) / 2 : code / 2);
const unpacked = new Map();

// A trace's steps as columns for a chart, with null for no value.
function unpack(trace, axis) {
  if (unpacked.has(trace)) return unpacked.get(trace);
  const [times, flags, readings] = new Unpacker(trace.readings).table("runs", "floats");
  const [estimated, estimates, below, above] = new Unpacker(trace.estimates).table("floats", "floats", "floats");
  const steps = { x: [], flag: [], reading: [], estimate: [], low: [], high: [] };
  const edge = (at, reach, sign) => (reach[at] == null ? null : estimates[at] + sign * reach[at]);
  function add(time, flag, reading, at) {
    steps.x.push(toChart(axis, time));
    steps.flag.push(flag);
    steps.reading.push(reading);
    steps.estimate.push(estimates[at] ?? null);
    steps.low.push(edge(at, below, -1));
    steps.high.push(edge(at, above, 1));
  }
  // A longer leap than thinning explains is a silence that has no rows, and breaks the lines.
  const longest = (trace.bucket > 1 ? 3 * trace.bucket : 1.5) * trace.step;
  let next = 0;
  times.forEach((time, row) => {
    if (time - times[row - 1] > longest) add(times[row - 1] + trace.step, MISSING, null);
    while (estimated[next] < time) next++;
    add(time, flags[row], readings[row], estimated[next] === time ? next : undefined);
  });
  if (unpacked.size >= UNPACKED_KEPT) unpacked.delete(unpacked.keys().next().value);
  unpacked.set(trace, steps);
  return steps;
}
