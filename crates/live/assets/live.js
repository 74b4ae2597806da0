
// The dashboard: asks for a site's page again and again, and draws it with the report's blocks.

const EVERY = 1000;
const [links, notices, stage] = [el("div"), el("div.notices"), el("div.stage")];
const chooser = el("select", { ariaLabel: "Site", hidden: true, onchange: () => stage.replaceChildren() });
const pulse = el("button", { type: "button", title: "Pause or go on", onclick: togglePause });
let [paused, pressed, drawn] = [false, false, null];

function togglePause() {
  const wasHeld = isHeld();
  paused = !wasHeld;
  if (wasHeld) zoomed().forEach((plot) => plot.setData(plot.data));
  showPulse();
}

function zoomed() {
  return [...livePlots].filter(({ scales: { x }, data: [times] }) => x.min > times[0] || x.max < times.at(-1));
}

// A page that someone is studying stays as it is.
function isHeld() {
  return paused || zoomed().length > 0;
}

function isInUse() {
  return pressed || stage.querySelector(".u-over:hover") || (!getSelection().isCollapsed && !stage.querySelector("input:focus"));
}

function showPulse(isLost) {
  const [text, tone] = isLost ? ["offline", "bad"] : isHeld() ? ["paused", "warning"] : ["live", "good"];
  Object.assign(pulse, { className: `badge ${tone}`, textContent: text });
}

function notify(...notes) {
  const text = notes.map(([, text]) => text).join();
  if (notices.textContent !== text) notices.replaceChildren(...notes.map(([tone, text]) => el(`p.note.${tone}`, {}, text)));
}

function askForToken() {
  const input = el("input", { type: "password", placeholder: "Token", ariaLabel: "Token", pattern: "\\s*[!-~]+\\s*" });
  const form = el("form", {}, input, el("button.tool", {}, "Open"));
  const hint = sessionStorage.token ? "That token was refused." : "This dashboard needs its token.";
  notices.replaceChildren(el("p.note.warning", {}, hint), form);
  input.focus();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve((sessionStorage.token = input.value.trim()));
    };
  });
}

async function ask(path) {
  for (;;) {
    const headers = sessionStorage.token ? { Authorization: `Bearer ${sessionStorage.token}` } : {};
    const response = await fetch(path, { headers, signal: AbortSignal.timeout(30 * EVERY) });
    if (response.ok) return response.text();
    if (response.status !== 401) throw new Error(await response.text());
    await askForToken();
  }
}

// Calls `carry` with the elements that match in both drawings of a section, pair by pair.
function pairs(before, after, selector, carry) {
  const later = after.querySelectorAll(selector);
  before.querySelectorAll(selector).forEach((element, at) => later[at] && carry(element, later[at]));
}

// Does to the new drawing what the reader had done to the old.
function carryChoices(before, after) {
  pairs(before, after, "input", (was, input) => {
    input.value = was.value;
    if (was.value) input.oninput({ target: input });
  });
  pairs(before, after, ".table th", (was, head) => {
    for (let tries = 2; tries-- && was.ariaSort && head.ariaSort !== was.ariaSort; ) head.firstChild.click();
  });
  pairs(before, after, ".table, .folds, aside", (was, list) => {
    const shown = (list) => list.querySelectorAll(list.matches(".folds") ? "details" : "tr, .item").length;
    const more = [...list.querySelectorAll(".more")].at(-1);
    while (more && !more.hidden && shown(list) < shown(was)) more.click();
  });
  pairs(before, after, "details", (was, fold) => (fold.open = was.open));
  const chosen = before.querySelector(".view h3")?.textContent;
  [...after.querySelectorAll(".item")].find((item) => item.title === chosen)?.click();
}

const frame = () => new Promise(requestAnimationFrame);

// Draws out of sight, and swaps once the charts are there, so that nothing flickers.
async function draw({ text, traces }) {
  const [{ title, subtitle, sections }, page] = [text, openPage(text, traces)];
  const drawSection = ({ title, blocks }) => el("section", { id: title }, el("h2", {}, title), drawBlocks(blocks, page));
  const main = el("main.next", {}, el("header", {}, el("h1", {}, title), el("p", {}, subtitle)), sections.map(drawSection));
  const old = stage.firstChild ?? el("main");
  const eachSection = (carry) => {
    for (const before of old.querySelectorAll("section")) {
      const after = main.querySelector(`#${before.id}`);
      if (after) carry(before, after);
    }
  };
  const touches = stage.touches;
  eachSection(carryChoices);
  stage.append(main);
  for (let frames = 4; frames--; ) await frame();
  if (touches !== stage.touches) return main.remove();

  const [focused, top] = [document.activeElement, scrollY];
  main.classList.remove("next");
  eachSection((before, after) => {
    pairs(before, after, ".items, .scroll", (was, pane) => pane.scrollTo(was.scrollLeft, was.scrollTop));
    pairs(before, after, focused.matches("input") ? "input" : "button, summary, .plot", (was, control) => {
      if (was === focused) control.focus({ preventScroll: true });
    });
  });
  old.remove();
  if (scrollY !== top) scrollTo(scrollX, top);
  document.title = `${title} · Sensemble`;
  if (links.textContent !== sections.map(({ title }) => title).join("")) {
    links.replaceChildren(...sections.map(({ title }) => el("a", { href: `#${title}` }, title)));
  }
  return true;
}

async function refresh() {
  const { sites, troubles } = JSON.parse(await ask("api/sites"));
  const idle = sites.length ? [] : [["plain", "This worker holds no site at the moment."]];
  notify(...troubles.map((trouble) => ["bad", trouble]), ...idle);
  if (chooser.sites !== sites.join()) {
    const option = (site) => el("option", { selected: site === chooser.value }, site);
    chooser.replaceChildren(...sites.map(option));
    Object.assign(chooser, { sites: sites.join(), hidden: sites.length < 2 });
  }
  if (!sites.length) return stage.replaceChildren();
  if (stage.firstChild && (isHeld() || isInUse())) return;
  const text = await ask(`api/sites/${chooser.value}/page`);
  if ((text !== drawn || !stage.firstChild) && (await draw(JSON.parse(text)))) drawn = text;
}

async function keepFresh() {
  for (;;) {
    await frame();
    const began = performance.now();
    try {
      await refresh();
      showPulse();
    } catch (cause) {
      notify(["bad", `No answer from the server (${cause.message.trim()}). What is shown may be old.`]);
      showPulse(true);
    }
    // A large network is drawn less often.
    await new Promise((resolve) => setTimeout(resolve, Math.max(EVERY, Math.min(3 * (performance.now() - began), 5 * EVERY))));
  }
}

// What the reader does while a new drawing is being made would be lost with the old one.
stage.touches = 0;
for (const kind of ["pointerdown", "click", "input", "keydown"]) stage.addEventListener(kind, () => stage.touches++);
addEventListener("pointerdown", () => (pressed = true));
for (const kind of ["pointerup", "pointercancel", "blur"]) addEventListener(kind, () => (pressed = false));
document.body.replaceChildren(drawMenu(links, chooser, pulse), notices, stage);
followPrinting();
keepFresh();
