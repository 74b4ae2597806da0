// A mesh with each node's vote, and a replay of its agents.

const MAP = { width: 900, height: 560, margin: 34, colours: 7, slowdown: 30, afterglow: 25 };

// Fits the sites into the view, keeping their proportions, with room above for the interface if need be.
function placeSites(sites, headroom) {
  const range = (axis) => sites.reduce(([low, high], { at }) => [Math.min(low, at[axis]), Math.max(high, at[axis])], [Infinity, -Infinity]);
  const [[left, right], [bottom, top]] = [range(0), range(1)];
  const fit = Math.min((MAP.width - 2 * MAP.margin) / (right - left), (MAP.height - 2 * MAP.margin) / (top - bottom));
  const scale = Number.isFinite(fit) ? fit : 0;
  const places = sites.map(({ at: [x, y] }) => [MAP.width / 2 + scale * (x - (left + right) / 2), headroom + MAP.margin + scale * (top - y)]);
  const gap = (scale * Math.max(Math.sqrt(((right - left) * (top - bottom)) / sites.length), (right - left + top - bottom) / sites.length)) || MAP.width;
  return { places: [...places, [MAP.width / 2, 16]], radius: Math.min(13, gap / 3.4), height: headroom + 2 * MAP.margin + scale * (top - bottom) };
}

// The winner first, then the other labels by their votes.
function rankLabels({ winner, marks }) {
  const counts = new Map(winner == null ? [] : [[winner, 0]]);
  for (const [, , { vote }] of marks) if (vote) counts.set(vote.label, (counts.get(vote.label) ?? 0) + 1);
  return [...counts].sort((a, b) => (b[0] === winner) - (a[0] === winner) || b[1] - a[1]);
}

function drawMap({ sites, links, labels, roles, scenes }) {
  if (!sites.length || !scenes.length) return el("div");
  const replays = scenes.some((scene) => scene.flights.length);
  const { places, radius, height } = placeSites(sites, replays ? 26 : 0);
  const path = (pairs) => pairs.map(([from, to]) => `M${places[from]}L${places[to]}`).join("");
  const shapes = sites.map(({ head }, site) => {
    const [[x, y], side] = [places[site], 2 * radius];
    return svg("rect", { x: x - radius, y: y - radius, width: side, height: side, rx: head ? radius / 5 : radius }, svg("title", {}));
  });
  const names = sites.length > 70 ? [] : sites.map(({ name }, site) => svg("text", { x: places[site][0], y: places[site][1] + radius + 9 }, name));
  if (replays) names.push(svg("text", { x: MAP.width / 2, y: 10 }, "interface"));
  const [cuts, agents] = [svg("path", { class: "cut" }), svg("g", {})];
  const view = { viewBox: `0 0 ${MAP.width} ${height}`, class: "graph map", role: "img", "aria-label": "The mesh" };
  const drawing = svg("svg", view, svg("path", { d: path(links) }), cuts, ...shapes, ...names, agents);

  const [caption, legend, clock] = [el("p"), el("div.key"), el("span.hint")];
  const slider = el("input", { type: "range", step: "any", ariaLabel: "Time", oninput: () => (stop(), show(+slider.value)) });
  const play = button("Play", () => (playing ? stop() : start()));
  const player = el("div.player", {}, play, slider, clock);
  const choice = el("select", { ariaLabel: "Event", onchange: open }, scenes.map(({ title }) => el("option", {}, title)));
  let scene, colours, playing, shown;

  function paint(site, mark) {
    const { vote } = mark;
    shapes[site].setAttribute("class", vote ? (vote.counted ? "vote" : "vote uncounted") : mark);
    shapes[site].style.setProperty("--tone", vote ? (colours.get(vote.label) ?? "var(--missing)") : "");
    shapes[site].style.fillOpacity = vote ? 0.3 + 0.7 * vote.share : "";
    const words = vote ? `${labels[vote.label]}, ${Math.round(100 * vote.share)}%${vote.counted ? "" : ", not counted"}` : mark;
    shapes[site].firstChild.textContent = `${sites[site].name}: ${words}`;
  }

  function drawFlight([sent, due, from, to, role, lost], time) {
    const along = Math.min(1, (time - sent) / Math.max(1, due - sent)) * (lost ? 0.5 : 1);
    const [[x1, y1], [x, y]] = [places[from], places[to]];
    const [x2, y2] = [x1 + along * (x - x1), y1 + along * (y - y1)];
    const style = `--tone: var(--series-${role + 1}); opacity: ${1 - Math.max(0, time - due) / MAP.afterglow}`;
    const tip = svg("circle", { cx: x2, cy: y2, r: Math.max(1.5, radius / 3), class: lost ? "lost" : "" });
    return svg("g", { class: "flight", style }, svg("line", { x1, y1, x2, y2 }), tip);
  }

  function show(time) {
    const marks = sites.map(() => "quiet");
    for (const [site, from, mark] of scene.marks) if (from <= time) marks[site] = mark;
    marks.forEach((mark, site) => mark === shown[site] || paint(site, mark));
    shown = marks;
    const flying = scene.flights.filter(([sent, due]) => sent <= time && time < due + MAP.afterglow);
    agents.replaceChildren(...flying.map((flight) => drawFlight(flight, time)));
    [slider.value, clock.textContent] = [time, `${formatNumber(Math.round(time))} ms`];
  }

  function start() {
    let [time, last] = [+slider.value >= +slider.max ? 0 : +slider.value, performance.now()];
    function frame(now) {
      // Nothing moves while an office waits, so those stretches pass in real time.
      const next = scene.flights.find(([sent]) => sent > time)?.[0] ?? Infinity;
      const passed = Math.max(0, now - last);
      time = Math.min(agents.firstChild ? time + passed / MAP.slowdown : Math.min(next, time + passed), +slider.max);
      last = now;
      show(time);
      playing = requestAnimationFrame(frame);
      if (time >= +slider.max) stop();
    }
    [playing, play.textContent, play.ariaLabel] = [requestAnimationFrame(frame), "Pause", "Pause"];
  }

  function stop() {
    cancelAnimationFrame(playing);
    [playing, play.textContent, play.ariaLabel] = [null, "Play", "Play"];
  }

  function open() {
    stop();
    [scene, shown] = [scenes[choice.selectedIndex], []];
    scene.marks.sort((a, b) => a[1] - b[1]);
    const ranked = rankLabels(scene).slice(0, MAP.colours);
    colours = new Map(ranked.map(([label], rank) => [label, `var(--series-${rank})`]));
    const entry = (kind, text, tone = "") => el("span", {}, el(`i.${kind}`, { style: `--tone: ${tone}` }), text);
    const has = (test) => scene.marks.some(([, , mark]) => test(mark));
    const states = { stimulated: "stimulated", lone: "failing sensor", dead: replays ? "dead" : "no data" };
    const flown = new Set(scene.flights.map((flight) => flight[4]));
    const entries = [
      ranked.map(([label, votes]) => entry("vote", `${labels[label]} (${votes})`, colours.get(label))),
      has(({ vote }) => vote && !colours.has(vote.label)) ? entry("vote", "others", "var(--missing)") : [],
      has(({ vote }) => vote && !vote.counted) ? entry("uncounted", "not counted") : [],
      Object.entries(states).flatMap(([state, text]) => (has((mark) => mark === state) ? entry(state, text) : [])),
      scene.cuts.length ? entry("cut", "dead link") : [],
      sites.some(({ head }) => head) ? entry("head", "head of a cluster") : [],
      roles.flatMap((name, role) => (flown.has(role) ? entry("agent", name, `var(--series-${role + 1})`) : [])),
    ];
    legend.replaceChildren(...entries.flat());
    caption.textContent = scene.caption;
    cuts.setAttribute("d", path(scene.cuts));
    player.hidden = !scene.flights.length;
    slider.max = scene.flights.reduce((end, [, due]) => Math.max(end, due + MAP.afterglow), scene.marks.at(-1)?.[1] ?? 0);
    show(+slider.max);
  }

  choice.selectedIndex = 0;
  open();
  return el("figure.card", {}, el("figcaption", {}, choice, player), caption, drawing, legend);
}
