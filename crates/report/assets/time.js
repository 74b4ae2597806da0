// Times are microseconds (or rows) in the page's data, and milliseconds (or seconds, or rows) on a chart.

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
// The name and calendar of the zone whose clocks the page shows, if that is not how the tables write times.
let pageZone = null;

const chartUnit = (axis) => (axis.time ? 1000 : axis.seconds ? 1e6 : 1);
const toChart = (axis, time) => time / chartUnit(axis);
const fromChart = (axis, x) => Math.round(x * chartUnit(axis));

// Seconds east of UTC, as the page shows this moment.
function offsetAt(axis, ms) {
  if (!pageZone) return axis.time.offset ?? 0;
  const { offset, changes } = pageZone[1];
  return changes.findLast(([since]) => since <= 1000 * ms)?.[1] ?? offset;
}

function offsetText(seconds) {
  return (seconds < 0 ? "-" : "+") + new Date(SECOND * Math.abs(seconds)).toISOString().slice(11, 16);
}

// ISO 8601 without a zone, and with no more of a fraction than it needs.
function civilText(micros) {
  const fraction = ((micros % 1e6) + 1e6) % 1e6;
  const whole = new Date((micros - fraction) / 1000).toISOString().slice(0, -5);
  return fraction ? `${whole}.${String(fraction).padStart(6, "0").replace(/0+$/, "")}` : whole;
}

// A place on a chart as people write it. The hour that the clocks repeat also gets its offset.
function shownTime(axis, x) {
  if (!axis.time) return formatNumber(x);
  const offset = offsetAt(axis, x);
  const text = civilText(fromChart(axis, x) + 1e6 * offset)
    .replace("T", " ")
    .replace(/:00$/, "");
  const change = offsetAt(axis, x - HOUR) - offsetAt(axis, x + HOUR);
  return change > 0 ? `${text} ${offsetText(offset)}` : text;
}

// A time as the result tables write it.
function writtenTime(axis, time) {
  if (!axis.time) return String(toChart(axis, time));
  const { offset } = axis.time;
  return civilText(time + 1e6 * offset) + (offset === null ? "" : offset ? offsetText(offset) : "Z");
}

// The place on a chart of a time as it is shown or written, or NaN.
function parseTime(axis, text) {
  if (!axis.time) return text.trim() ? Number(text.replaceAll(",", "")) : NaN;
  const form = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d+)?)? ?(Z|[+-]\d\d:\d\d)?$/;
  const [, date, clock = "00:00", seconds = ":00", fraction = 0, zone] = form.exec(text.trim()) ?? [];
  // A browser takes 30 February for a day in March.
  if (!date || new Date(date).getUTCDate() !== Number(date.slice(8))) return NaN;
  const ms = Date.parse(`${date}T${clock}${seconds}${zone ?? "Z"}`) + SECOND * fraction;
  return zone ? ms : ms - SECOND * offsetAt(axis, ms - SECOND * offsetAt(axis, ms));
}

function axisName({ time, number, seconds }) {
  if (!time) return number ?? seconds;
  if (pageZone) return pageZone[0];
  return time.offset === null ? "Time" : `UTC${time.offset ? offsetText(time.offset) : ""}`;
}
