// The list of documents, the form, and the truth file. A document's text only ever becomes a
// text node or an input's value.

const GROUPS = { review: "To review", error: "Failed", duplicate: "Duplicate", accept: "Accepted" };
const ORIGINS = { derived: "calculated", qr: "from the QR code", xml: "from the e-invoice" };
const NAMES = Object.keys(FIELDS);
const byId = (id) => document.getElementById(id);
const say = (text) => (byId("message").textContent = text);
const viewer = new Viewer(byId("pages"), takeWord);
const form = {};
let current, focused = NAMES[0], unsaved = false;

// The browser keeps the work on each document, so that closing the page loses nothing.
const storageKey = (doc) => `receiptx ${doc.sha256} ${doc.source}`;
function remembered(doc) {
  try {
    return doc.sha256 && JSON.parse(localStorage.getItem(storageKey(doc)));
  } catch {
    return null;
  }
}
function remember(doc) {
  try {
    const { typed, checked, confirmed } = doc;
    localStorage.setItem(storageKey(doc), JSON.stringify({ typed, checked, confirmed }));
    unsaved ||= !doc.sha256;
  } catch {
    unsaved = true;
  }
}

const predicted = (doc, name) => String(doc.fields[name]?.value ?? "");
const flawOf = (doc) => NAMES.find((name) => readField(name, doc.typed[name]).problem);
const isTruth = (doc) => doc.checked && !flawOf(doc);

const documents = [...document.querySelectorAll("template.document")].map(({ content }) => {
  const doc = JSON.parse(content.querySelector(".values").textContent);
  const typed = Object.fromEntries(NAMES.map((name) => [name, predicted(doc, name)]));
  return Object.assign(doc, { content, typed, checked: false, spots: {} }, remembered(doc));
});

function buildList() {
  for (const [group, title] of Object.entries(GROUPS)) {
    const members = documents.filter((doc) => doc.group === group);
    if (!members.length) continue;
    const section = element("section", {}, element("h3", {}, `${title} · ${members.length}`));
    section.dataset.group = group;
    for (const doc of members) {
      doc.entry = element("button", { type: "button", tabIndex: -1, onclick: () => openDocument(doc) });
      describe(doc);
      section.append(doc.entry);
    }
    byId("list").append(section);
  }
}

function describe(doc) {
  const { creditorname, grossamount, documentdate } = doc.typed;
  doc.entry.title = doc.source ?? "";
  doc.entry.classList.toggle("checked", isTruth(doc));
  doc.entry.replaceChildren(
    element("span", {}, creditorname || "–"), element("span", {}, grossamount),
    element("small", {}, doc.entry.title.split("/").pop()), element("small", {}, documentdate),
  );
}

function buildForm() {
  for (const [name, { label }] of Object.entries(FIELDS)) {
    const input = element("input", { id: name, name, autocomplete: "off", spellcheck: false });
    const [hint, cut] = [element("small"), element("canvas")];
    const problem = element("div", { className: "problem", role: "alert" });
    const field = element(
      "div", { className: "field" }, hint, element("label", { htmlFor: name }, label),
      element("div", { className: "entry" }, input, cut), problem,
    );
    field.style.setProperty("--colour", `var(--${name})`);
    byId("fields").append(field);
    form[name] = { input, hint, cut, problem };
    input.placeholder = "none";
    input.onfocus = () => viewer.light((focused = name));
    input.oninput = () => edit(name, input.value);
    input.onblur = () => current && settle(name);
    input.onkeydown = (event) => onFieldKey(name, event);
  }
}

function onFieldKey(name, event) {
  if (event.isComposing || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") {
    current.typed[name] = predicted(current, name);
    delete current.spots[name];
    current.checked &&= current.confirmed || NAMES.some(isChanged);
    showField(name);
    focusField(name);
    changed();
  } else if (event.key === "Enter" && !event.repeat) {
    const next = NAMES[NAMES.indexOf(name) + (event.shiftKey ? -1 : 1)];
    if (next) focusField(next);
    else if (!event.shiftKey) confirmAndGoOn();
  }
}

const isChanged = (name) => current.typed[name] !== predicted(current, name);

function focusField(name) {
  form[name].input.focus();
  form[name].input.select();
  viewer.light((focused = name));
}

// Whoever corrects a document has checked it, so a correction is never left out by oversight.
function edit(name, text) {
  current.typed[name] = text;
  current.checked = true;
  form[name].problem.textContent = "";
  form[name].input.ariaInvalid = false;
  changed();
}

// Respell what was typed, or say what is wrong with it.
function settle(name) {
  const { value, problem } = readField(name, current.typed[name]);
  const before = current.typed[name];
  if (!problem && isChanged(name)) current.typed[name] = value ?? "";
  const { input, hint } = form[name];
  const field = current.fields[name] ?? {};
  const sure = field.confidence == null ? "" : `${Math.round(100 * field.confidence)} %`;
  if (input.value !== current.typed[name]) input.value = current.typed[name];
  input.ariaInvalid = Boolean(problem);
  input.classList.toggle("changed", isChanged(name));
  form[name].problem.textContent = problem ?? "";
  hint.className = !isChanged(name) && field.confidence < 0.9 ? "doubt" : "";
  hint.textContent = isChanged(name)
    ? `was ${predicted(current, name) || "empty"}`
    : [field.value && ORIGINS[field.origin], sure].filter(Boolean).join(" · ");
  if (before !== current.typed[name]) changed();
}

function showField(name) {
  const spot = current.spots[name] ?? (predicted(current, name) && current.fields[name]);
  viewer.mark(name, spot, name);
  viewer.cutOut(spot, form[name].cut);
  settle(name);
}

function takeWord(word, spot, adding) {
  const name = focused;
  const before = current.spots[name] ?? current.fields[name];
  if (adding && before?.box && before.page === spot.page) {
    spot.box = spot.box.map((side, i) => (i < 2 ? Math.min : Math.max)(side, before.box[i]));
  }
  current.spots[name] = spot;
  const part = FIELDS[name].within?.exec(word)?.[0] ?? word;
  edit(name, adding ? `${current.typed[name]} ${word}`.trim() : part);
  showField(name);
  focusField(name);
}

function changed() {
  remember(current);
  describe(current);
  summarise();
  say("");
}

function summarise() {
  const done = documents.filter(isTruth).length;
  const left = documents.filter((doc) => doc.group !== "accept" && !isTruth(doc)).length;
  Object.assign(byId("progress"), { max: done + left || 1, value: left ? done : done || 1 });
  byId("count").textContent = `${left} left to review · ${done} of ${documents.length} checked`;
  byId("checked").checked = current.checked;
  const [gross, net] = ["grossamount", "netamount"].map(
    (name) => Number(readField(name, current.typed[name]).value ?? NaN),
  );
  const rate = ((100 * (gross - net)) / net).toFixed(1);
  byId("tax").textContent =
    gross && net ? `Tax: ${(gross - net).toFixed(2)}, which is ${rate} % of the net` : "";
}

function table(caption, rows) {
  if (!rows.length) return "";
  const body = rows.map(({ cells, spot }, number) => {
    const key = `${caption} ${number}`;
    viewer.mark(key, spot, "item", true);
    const row = { onmouseenter: () => viewer.light(key), onmouseleave: () => viewer.light(null) };
    return element("tr", row, ...cells.map((cell) => element("td", {}, cell ?? "")));
  });
  return element("table", {}, element("caption", {}, caption), ...body);
}

function details(doc) {
  const sums = { true: "Items (they add up)", false: "Items (they do not add up)" };
  const items = (doc.items ?? []).map((item) => ({
    cells: [item.description, [item.quantity, item.unitprice].filter(Boolean).join(" × "), item.amount],
    spot: item,
  }));
  const taxes = (doc.taxes ?? []).map(({ rate, net, tax }) => ({
    cells: [`${rate ?? "?"} %`, net && `of ${net}`, tax],
  }));
  const others = Object.entries(doc.fields)
    .filter(([name, field]) => !NAMES.includes(name) && field?.value)
    .map(([name, field]) => ({ cells: [name, field.value], spot: field }));
  return [table(sums[doc.itemsAddUp] ?? "Items", items), table("Taxes", taxes), table("Other values", others)];
}

function openDocument(doc) {
  current?.entry.removeAttribute("aria-current");
  current = doc;
  doc.entry.setAttribute("aria-current", "true");
  doc.entry.scrollIntoView({ block: "nearest" });
  const pages = [...doc.content.querySelectorAll(".page")].map((page) => JSON.parse(page.textContent));
  const lacking = doc.group === "error"
    ? "This document could not be read. Open the file itself; you can type its values here."
    : "This document has no pages. An e-invoice's values come straight from its XML.";
  viewer.show(pages, pages.length ? doc.notes : [lacking]);
  byId("source").textContent = doc.source;
  byId("verdict").dataset.group = doc.group;
  byId("status").textContent = [GROUPS[doc.group], doc.kind].filter(Boolean).join(" · ");
  byId("reasons").replaceChildren(...doc.reasons.map((reason) => element("li", {}, reason)));
  byId("details").replaceChildren(...details(doc));
  NAMES.forEach(showField);
  summarise();
  byId("values").scrollTo(0, 0);
  const sureness = (name) => doc.fields[name]?.confidence ?? 1;
  focusField(flawOf(doc) ?? NAMES.reduce((least, name) => (sureness(name) < sureness(least) ? name : least)));
}

const listed = () => documents.filter((doc) => !doc.entry.hidden || doc === current);

function step(by) {
  const shown = listed();
  const next = shown[shown.indexOf(current) + by];
  if (next) openDocument(next);
}

function confirmAndGoOn() {
  NAMES.forEach(settle);
  if (flawOf(current)) return focusField(flawOf(current));
  current.checked = current.confirmed = true;
  changed();
  const shown = listed();
  const at = shown.indexOf(current);
  const waiting = [...shown.slice(at), ...shown.slice(0, at)].filter((doc) => !isTruth(doc));
  const urgent = current.group !== "accept" && waiting.find((doc) => doc.group !== "accept");
  const finished = !urgent && (current.group !== "accept" || !waiting.length);
  if (waiting.length) openDocument(urgent || waiting[0]);
  if (finished) say("That was the last one to review. Save the truth file.");
}

function save() {
  const broken = documents.find((doc) => doc.checked && flawOf(doc));
  if (broken) {
    openDocument(broken);
    return say("Not saved: correct this value first, or untick the document.");
  }
  const lines = new Map(documents.filter(isTruth).map((doc) => {
    const values = NAMES.map((name) => [name, readField(name, doc.typed[name]).value]);
    const line = { source: doc.source, sha256: doc.sha256 ?? undefined, ...Object.fromEntries(values) };
    return [storageKey(doc), `${JSON.stringify(line)}\n`];
  }));
  if (!lines.size) return say("Nothing to save: no document is checked yet.");
  const href = URL.createObjectURL(new Blob([...lines.values()], { type: "application/x-ndjson" }));
  element("a", { href, download: "truth.jsonl" }).click();
  unsaved = false;
  say(`Saved ${lines.size} checked ${lines.size === 1 ? "document" : "documents"} as truth.jsonl.`);
}

function onKey(event) {
  const command = event.ctrlKey || event.metaKey;
  if (command && event.key.toLowerCase() === "s") save();
  else if (command && event.key === "Enter") event.repeat || confirmAndGoOn();
  else if (event.key === "PageDown" || (event.altKey && event.key === "ArrowDown")) step(1);
  else if (event.key === "PageUp" || (event.altKey && event.key === "ArrowUp")) step(-1);
  else return;
  event.preventDefault();
}

function search() {
  const wanted = byId("search").value.toLowerCase();
  for (const doc of documents) {
    const text = [doc.source, ...Object.values(doc.typed), ...doc.reasons].join("\n");
    doc.entry.hidden = !text.toLowerCase().includes(wanted);
  }
}

if (documents.length) {
  buildList();
  buildForm();
  openDocument(documents.find((doc) => !isTruth(doc)) ?? documents[0]);
  byId("save").onclick = save;
  byId("confirm").onclick = confirmAndGoOn;
  byId("search").oninput = search;
  byId("larger").onclick = () => viewer.zoomBy(1.25);
  byId("smaller").onclick = () => viewer.zoomBy(0.8);
  byId("checked").onchange = ({ target }) => {
    current.checked = current.confirmed = target.checked;
    changed();
  };
  addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
} else {
  byId("count").textContent = "There are no documents.";
  byId("values").hidden = byId("save").hidden = true;
}
