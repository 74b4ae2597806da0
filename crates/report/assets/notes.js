// The reader's notes: kept in the browser until they are saved as the file that `--notes` takes.

const NOTE_COLUMNS = ["channel", "start", "end", "action", "value", "comment"];
const ACTION_TONES = { keep: "good", remove: "bad", calibrated: "plain" };

// As in the result tables, text that a spreadsheet would run as a formula gets a leading apostrophe.
function csvText(text) {
  const isFormula = /^\s*[=+\-@]/.test(text) && !/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);
  const guarded = isFormula ? `'${text}` : text;
  return /[,;"\t\r\n]/.test(text) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

class Notes {
  // `given` are the notes that the run had. `key` tells this report from any other in the browser's storage.
  constructor(given, axis, key) {
    Object.assign(this, { given, axis, key, listeners: [], byChannel: Object.create(null), isAtRisk: false });
    this.own = attempt(() => JSON.parse(localStorage.getItem(key))) ?? [];
    addEventListener("beforeunload", (event) => this.isAtRisk && event.preventDefault());
  }

  // In the order of the file, in which later rows win.
  get all() {
    return [...this.given, ...this.own];
  }

  on(channel) {
    const isOn = (note) => note.channel === channel || note.matches?.includes(channel);
    return (this.byChannel[channel] ??= this.all.filter(isOn));
  }

  // The reader's own note on just this stretch.
  find({ channel, start, end }) {
    return this.own.find((note) => note.channel === channel && note.start === start && note.end === end);
  }

  // The action of the last note that covers all of a stretch.
  verdict({ channel, start, end }) {
    const covers = (note) => (note.start ?? start) <= start && end <= (note.end ?? end);
    return this.on(channel).findLast((note) => note.action !== "calibrated" && covers(note))?.action;
  }

  add(note) {
    const earlier = this.find(note);
    this.keep([...this.own.filter((other) => other !== earlier), note]);
  }

  remove(note) {
    this.keep(this.own.filter((other) => other !== note));
  }

  keep(own) {
    [this.own, this.byChannel] = [own, Object.create(null)];
    this.isAtRisk = !attempt(() => (localStorage.setItem(this.key, JSON.stringify(own)), true));
    this.listeners.forEach((listener) => listener());
  }

  // Calls `listener` now, and after every change.
  follow(listener) {
    this.listeners.push(listener);
    listener();
  }

  save() {
    const time = (time) => (time == null ? "" : writtenTime(this.axis, time));
    const row = (note) => [
      csvText(note.channel),
      time(note.start),
      time(note.end),
      note.action,
      note.value ?? "",
      csvText(note.comment),
    ];
    const lines = [NOTE_COLUMNS, ...this.all.map(row)].map((cells) => `${cells.join(",")}\r\n`);
    // Without the byte-order mark, a spreadsheet misreads names such as µg/m³.
    const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
    el("a", { href, download: "notes.csv" }).click();
    this.isAtRisk = false;
  }
}

function saveButton(notes) {
  const save = el("button.tool.save", { type: "button", onclick: () => notes.save() });
  notes.follow(() => Object.assign(save, { textContent: `Save notes (${notes.own.length})`, hidden: !notes.own.length }));
  return save;
}

function drawNotes(_given, page) {
  const [{ notes }, view] = [page, el("div")];
  const positions = new Map(page.traces.map(({ name }, index) => [name, index]).reverse());
  function row(note) {
    const [trace, length] = [positions.get(note.channel), note.end - note.start];
    const context = trace !== undefined && Math.max(length / 2, 24 * page.traces[trace].step);
    const span = note.start == null || note.end == null ? undefined : [note.start - context, note.end + context];
    const withdraw = {
      text: "",
      draw: () => el("button.link", { type: "button", onclick: () => notes.remove(note) }, "Delete"),
    };
    return [
      trace === undefined ? note.channel : { trace, span },
      ...[note.start, note.end].map((time) => (time == null ? null : { time })),
      { text: note.value == null ? note.action : `${note.action} ${note.value}`, tone: ACTION_TONES[note.action] },
      note.comment,
      notes.own.includes(note) ? withdraw : "given to the run",
    ];
  }
  notes.follow(() => {
    const table = { header: ["Channel", "From", "To", "Action", "Comment", ""], rows: notes.all.reverse().map(row) };
    view.replaceChildren(...(table.rows.length ? [drawTable(table, page)] : [el("p", {}, "There is no note yet.")]));
  });
  return view;
}
