// Stations on an equirectangular map, coloured by the share of their readings that is flagged or missing.

const KM_PER_DEGREE = 111.2;
const STATION_TONES = [
  [0.02, "good", "under 2%"],
  [0.1, "warning", "2% to 10%"],
  [Infinity, "bad", "over 10%"],
];
const STATIONS = { margin: 48, radius: 7, letter: 7.6, line: 14, longestLabel: 24, leastDegrees: 1e-4 };

// The largest of 1, 2 and 5 times a power of ten that is at most `size`.
function roundSize(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([5, 2].find((factor) => factor * power <= size) ?? 1);
}

const degreesText = (degrees, [positive, negative]) =>
  `${Number(Math.abs(degrees).toFixed(6))}°${degrees < 0 ? negative : positive}`;

function projection(stations, width) {
  // Longitudes are taken within half a turn of the first, so that a network may straddle the date line.
  const origin = stations[0].longitude;
  const east = ({ longitude }) => origin + ((((longitude - origin) % 360) + 540) % 360) - 180;
  const extent = (values) => [Math.min(...values), Math.max(...values)];
  const [[west, far], [south, north]] = [extent(stations.map(east)), extent(stations.map((station) => station.latitude))];
  const [centreX, centreY] = [(west + far) / 2, (south + north) / 2];
  const squeeze = Math.cos((centreY * Math.PI) / 180);
  const fit = (pixels, degrees) => (pixels - 2 * STATIONS.margin) / Math.max(degrees, STATIONS.leastDegrees);
  const scale = Math.min(fit(width, squeeze * (far - west)), fit(Math.min(520, 1.2 * width), north - south));
  const height = Math.max(200, scale * (north - south) + 2 * STATIONS.margin);
  const x = (longitude) => width / 2 + scale * squeeze * (longitude - centreX);
  const y = (latitude) => height / 2 - scale * (latitude - centreY);
  return { x, y, east, height, scale, squeeze, centreX, centreY };
}

function graticule({ x, y, height, scale, squeeze, centreX, centreY }, width) {
  function multiples(centre, pixels, perDegree) {
    const [every, reach] = [roundSize(220 / perDegree), (pixels / 2 - 24) / perDegree];
    const [first, last] = [Math.ceil((centre - reach) / every), Math.floor((centre + reach) / every)];
    return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * every);
  }
  const meridian = (east) => [
    svg("path", { d: `M${x(east)},0V${height}` }),
    svg("text", { x: x(east) + 4, y: 12 }, degreesText(east - 360 * Math.round(east / 360), "EW")),
  ];
  const parallel = (north) => [
    svg("path", { d: `M0,${y(north)}H${width}` }),
    svg("text", { x: 2, y: y(north) - 4 }, degreesText(north, "NS")),
  ];
  const km = roundSize((120 / scale) * KM_PER_DEGREE);
  const left = width - 10 - (km / KM_PER_DEGREE) * scale;
  return svg(
    "g",
    { class: "graticule" },
    ...multiples(centreX, width, scale * squeeze).flatMap(meridian),
    ...multiples(centreY, height, scale)
      .filter((north) => Math.abs(north) <= 90)
      .flatMap(parallel),
    svg("path", { class: "scale", d: `M${left},${height - 12}v5H${width - 10}v-5` }),
    svg("text", { x: left + 5, y: height - 12 }, km < 1 ? `${formatNumber(1000 * km)} m` : `${formatNumber(km)} km`),
  );
}

// Each name goes on the first side of its station where it covers nothing. The others show on hovering.
function stationLabels(stations, places, width) {
  const { radius, letter, line, longestLabel } = STATIONS;
  const taken = places.map(([x, y]) => [x - radius, y - radius, 2 * radius, 2 * radius]);
  const overlap = (a, b) => [0, 1].every((axis) => a[axis] < b[axis] + b[axis + 2] && b[axis] < a[axis] + a[axis + 2]);
  const isFree = (box) => box[0] >= 0 && box[0] + box[2] <= width && !taken.some((other) => overlap(box, other));
  return stations.flatMap(({ name }, at) => {
    const text = name.length > longestLabel ? `${name.slice(0, longestLabel - 1)}…` : name;
    const [[x, y], length, gap] = [places[at], letter * text.length, radius + 3];
    const corners = [
      [x + gap, y - line / 2],
      [x - gap - length, y - line / 2],
      [x - length / 2, y - gap - line],
      [x - length / 2, y + gap],
    ];
    const box = corners.map((corner) => [...corner, length, line]).find(isFree);
    if (box) taken.push(box);
    return box ? svg("text", { x: box[0] + length / 2, y: box[1] + line / 2, class: "label" }, text) : [];
  });
}

function drawStations(stations, page) {
  const width = Math.max(280, Math.min(820, innerWidth - 56));
  const view = projection(stations, width);
  const places = stations.map((station) => [view.x(view.east(station)), view.y(station.latitude)]);
  const trouble = ({ traces }) =>
    traces.flatMap((index) => page.traces[index].shares).reduce((a, b) => a + b) / traces.length;
  const details = el("aside");

  function choose(station) {
    const { name, latitude, longitude, elevation, traces } = station;
    const place = [
      degreesText(latitude, "NS"),
      degreesText(longitude, "EW"),
      ...(elevation == null ? [] : [`${formatNumber(elevation)} m`]),
    ];
    const item = (index) => traceItem(page.traces[index], () => page.explore(index));
    details.replaceChildren(el("h3", {}, name), el("p.hint", {}, place.join(", ")), el("div.items", {}, traces.map(item)));
    discs.forEach((disc, at) => (disc.ariaPressed = String(stations[at] === station)));
  }

  const discs = stations.map((station, at) => {
    const [[cx, cy], share] = [places[at], trouble(station)];
    const title = svg("title", {}, `${station.name}: ${(100 * share).toFixed(1)}% flagged or missing`);
    const tone = STATION_TONES.find(([below]) => share < below)[1];
    const disc = svg("circle", { cx, cy, r: STATIONS.radius, class: tone, tabindex: 0, role: "button" }, title);
    return Object.assign(disc, { onclick: () => choose(station), onfocus: () => choose(station) });
  });
  const frame = { viewBox: `0 0 ${width} ${view.height}`, role: "group", "aria-label": "Map of the stations" };
  const drawing = svg("svg", frame, graticule(view, width), ...stationLabels(stations, places, width), ...discs);
  const key = STATION_TONES.map(([, tone, text]) => el("span", {}, el(`i.vote.${tone}`), text));
  choose(stations.reduce((worst, station) => (trouble(station) > trouble(worst) ? station : worst)));
  return el("div.card.stations", {}, el("figure", {}, drawing, el("div.key", {}, "Flagged or missing:", key)), details);
}
