// The way from document to document, and the keys.

const say = (text) => (byId("message").textContent = text);
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;
const viewer = new Viewer(byId("pages"), (...clicked) => form.takeWord(...clicked), showPageNumber);
const form = new Form(viewer, changed, confirmAndGoOn);
const documents = readDocuments();
let current, warned; // `warned`: the warnings at which confirming has just stopped

// A file that was read twice is listed once, since a truth row cannot tell its records apart.
function readDocuments() {
  const all = [...document.querySelectorAll("template.document")].map(({ content }) => ({
    ...JSON.parse(content.querySelector(".values").textContent), content,
  }));
  const standing = new Map();
  for (const doc of all) {
    const key = doc.name.sha256 ? storageKey(doc) : doc;
    if (!standing.has(key) || standing.get(key).original === doc.label) standing.set(key, doc);
    recall(doc);
  }
  const kept = new Set(standing.values());
  return all.filter((doc) => kept.has(doc));
}

function showPageNumber() {
  const [at, count] = [viewer.at, viewer.pages.length];
  byId("tools").hidden = !count;
  byId("pager").hidden = count < 2;
  byId("page-number").textContent = `Page ${at + 1} of ${count}`;
  byId("back").disabled = at === 0;
  byId("forth").disabled = at === count - 1;
}

function summarise() {
  const done = documents.filter((doc) => doc.done).length;
  const left = documents.filter((doc) => doc.open).length;
  Object.assign(byId("progress"), { max: done + left || 1, value: left ? done : done || 1 });
  byId("count").textContent = `${left} left to review · ${done} of ${documents.length} checked`;
  byId("checked").checked = isTruth(current);
  byId("checked").disabled = isAside(current) && !isCorrected(current);
  byId("aside").checked = isAside(current);
  byId("warnings").textContent = form.typing ? "" : warningsOf(current);
  const action = warned === warningsOf(current) ? "Confirm anyway" : "Confirm, next";
  byId("action").textContent = isAside(current) ? "Set aside, next" : action;
}

function changed() {
  form.show();
  describe(current);
  summarise();
  say("");
}

function openDocument(doc) {
  form.settle();
  current?.entry.removeAttribute("aria-current");
  [current, warned] = [doc, null];
  recall(doc);
  doc.entry.setAttribute("aria-current", "true");
  doc.entry.scrollIntoView({ block: "nearest" });
  const pages = [...doc.content.querySelectorAll(".page")].map((page) => JSON.parse(page.textContent));
  const lacking = doc.failed
    ? "This file could not be read. Set it aside and scan it again, or type its values from the paper."
    : "This document has no pages. An e-invoice's values come straight from its XML.";
  viewer.show(pages, pages.length ? doc.notes : [lacking]);
  showVerdict(doc, documents, openDocument);
  showDetails(doc, viewer);
  form.open(doc);
  changed();
  byId("form").scrollTo(0, 0);
  const sureness = (name) => doc.fields[name]?.confidence ?? 1;
  form.focus(flawOf(doc) ?? FIVE.reduce((least, name) => (sureness(name) < sureness(least) ? name : least)));
}

const listed = () => documents.filter((doc) => !doc.entry.hidden || doc === current);

function step(by) {
  const shown = listed();
  const next = shown[shown.indexOf(current) + by];
  if (next) openDocument(next);
}

function confirmAndGoOn() {
  form.settle();
  const [seen, warnings] = [current.work, warningsOf(current)];
  if (!same(seen.typed, recall(current).typed)) return changed(); // corrected in another tab just now
  if (flawOf(current) && (!isAside(current) || isTruth(current))) return form.focus(flawOf(current));
  if (!["", warned, current.work.heeded].includes(warnings)) {
    warned = warnings;
    return summarise();
  }
  const decision = isAside(current) ? { book: false } : { checked: true, confirmed: true, heeded: warnings };
  change(current, (work) => Object.assign(work, decision));
  changed();
  goOn();
}

function goOn() {
  const shown = listed();
  const at = shown.indexOf(current);
  const waiting = [...shown.slice(at), ...shown.slice(0, at)].filter((doc) => !doc.done);
  const urgent = current.group !== "accept" && waiting.find((doc) => doc.open);
  const finished = !urgent && (current.group !== "accept" || !waiting.length);
  if (waiting.length) openDocument(urgent || waiting[0]);
  if (!finished) return;
  const left = documents.filter((doc) => doc.open).length;
  say(left
    ? `No more hits to review. ${counted(left, "document is", "documents are")} left outside the search.`
    : "That was the last one to review. Save the truth file.");
}

function setAside(aside) {
  form.settle();
  // "Book it" overrules the search for duplicates, so it is said only where something is overruled.
  const overrules = looksUnbookable(current) || current.instructions.book !== undefined;
  change(current, (work) => (work.book = aside ? false : overrules || undefined));
  changed();
}

function undo(from, to) {
  form.settle();
  const doc = retrace(from, to);
  if (doc && doc !== current) openDocument(doc);
  changed();
  form.focus(form.focused.id);
  say(doc ? { done: "Undone.", undone: "Done again." }[from] : "");
}

function save() {
  form.settle();
  documents.forEach(recall);
  const held = documents.find((doc) => doc.work.at && isTruth(doc) && (flawOf(doc) || needsHeed(doc)));
  if (held) {
    openDocument(held);
    warned = warningsOf(held) || null;
    summarise();
    return say(flawOf(held)
      ? "Not saved: correct this value first, or untick the document."
      : "Not saved: mend what this document's warning names, or confirm it anyway.");
  }
  const rows = rowsOf(documents);
  if (!rows.length) return say("Nothing to save: no document is checked yet.");
  download(rows, documents);
  const aside = rows.filter((row) => row.book === false).length;
  const checked = counted(rows.length - aside, "checked document", "checked documents");
  say(`Saved ${checked}${aside ? ` and ${aside} set aside` : ""} as truth.jsonl.`);
}

// The end of a document leads on to the next, but not while the key is held.
function leaf(by, { repeat }) {
  if (!viewer.scroll(0, 0.85 * by) && !repeat) step(by);
}

const zoomBy = (factor) => viewer.zoomTo(viewer.zoom * factor);
const KEYS = {
  "Ctrl s": save,
  "Ctrl enter": ({ repeat }) => repeat || confirmAndGoOn(),
  "Ctrl d": ({ repeat }) => repeat || setAside(!isAside(current)),
  "Ctrl z": ({ shiftKey }) => (shiftKey ? undo("undone", "done") : undo("done", "undone")),
  "Ctrl y": () => undo("undone", "done"),
  "Ctrl f": () => byId("search").select(),
  "Ctrl +": () => zoomBy(1.25),
  "Ctrl =": () => zoomBy(1.25),
  "Ctrl -": () => zoomBy(0.8),
  "Ctrl 0": () => viewer.zoomTo(1),
  "Alt arrowdown": () => step(1),
  "Alt arrowup": () => step(-1),
  arrowdown: ({ shiftKey }) => viewer.scroll(0.15 * shiftKey, 0.15 * !shiftKey),
  arrowup: ({ shiftKey }) => viewer.scroll(-0.15 * shiftKey, -0.15 * !shiftKey),
  pagedown: (event) => leaf(1, event),
  pageup: (event) => leaf(-1, event),
};

function onKey(event) {
  const key = `${event.ctrlKey || event.metaKey ? "Ctrl " : ""}${event.altKey ? "Alt " : ""}${event.key?.toLowerCase()}`;
  const isSearching = event.target === byId("search");
  if (isSearching && key === "enter") openDocument(documents.find((doc) => !doc.entry.hidden) ?? current);
  if (!KEYS[key] || event.isComposing || (isSearching && /^Ctrl [zy]$/.test(key))) return;
  event.preventDefault();
  KEYS[key](event);
}

function onOtherTab({ key }) {
  const doc = documents.find((each) => storageKey(each) === key);
  if (!doc) return;
  recall(doc);
  forgetSteps(doc);
  describe(doc);
  form.show();
  summarise();
}

if (documents.length) {
  buildList(documents, openDocument);
  openDocument(documents.find((doc) => !doc.done) ?? documents[0]);
  byId("save").onclick = save;
  byId("confirm").onclick = ({ detail }) => detail > 1 || confirmAndGoOn(); // once for a double click
  byId("search").oninput = () => search(documents);
  byId("larger").onclick = () => zoomBy(1.25);
  byId("smaller").onclick = () => zoomBy(0.8);
  byId("back").onclick = () => viewer.turn(-1);
  byId("forth").onclick = () => viewer.turn(1);
  // The field keeps the focus.
  byId("tools").onmousedown = byId("confirm").onmousedown = (event) => event.preventDefault();
  byId("aside").onchange = ({ target }) => setAside(target.checked);
  byId("checked").onchange = ({ target: { checked } }) => {
    change(current, (work) => Object.assign(work, { checked, confirmed: checked }));
    changed();
  };
  addEventListener("keydown", onKey);
  addEventListener("storage", onOtherTab);
  addEventListener("beforeunload", (event) => onlyInMemory && event.preventDefault());
} else {
  byId("count").textContent = "There are no documents.";
  byId("values").hidden = byId("save").hidden = byId("tools").hidden = true;
}
