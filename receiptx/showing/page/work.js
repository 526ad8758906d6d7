// What a person has done to a document, and what follows from it. `doc.work` holds:
//   typed      the text of each field
//   taxes      the texts of the tax rows, once one was edited
//   spots      the boxes of clicked words
//   book       true or false, once that was decided
//   checked    whether its values are truth
//   confirmed  whether it was checked on purpose, and not only by a correction
//   heeded     the warnings in spite of which it was confirmed
//   at         the time of the last change, or 0
//   saved      whether a saved file holds that change
//   truthTime  the time of the truth files with which the page was written
// The browser keeps it for all its tabs, so closing the page loses nothing.

const PAGE = JSON.parse(document.querySelector("script.shared").textContent);
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
let onlyInMemory = false;

function storageKey({ name }) {
  return ["receiptx", String(name.sha256), name.source, name.member, name.part].filter(Boolean).join(" ");
}

function untouched(doc) {
  const checked = Object.keys(doc.truth).length > 0;
  return { typed: { ...doc.start }, spots: {}, book: doc.instructions.book, checked, confirmed: checked, at: 0 };
}

function stored(doc) {
  try {
    const work = doc.name.sha256 && !doc.unstored && JSON.parse(localStorage.getItem(storageKey(doc)));
    if (!work) return null;
    // A truth file that is newer than saved work may have been corrected elsewhere since.
    const hasRow = Object.keys({ ...doc.truth, ...doc.instructions }).length > 0;
    if (work.at === 0 || (hasRow && work.saved && work.truthTime < PAGE.truthTime)) return untouched(doc);
    return { spots: {}, at: 1, ...work, typed: { ...doc.start, ...work.typed } };
  } catch {
    return null;
  }
}

const recall = (doc) => (doc.work = stored(doc) ?? doc.work ?? untouched(doc));

function store(doc) {
  try {
    if (doc.name.sha256) localStorage.setItem(storageKey(doc), JSON.stringify(doc.work));
    doc.unstored = !doc.name.sha256;
  } catch {
    doc.unstored = true;
  }
  onlyInMemory ||= doc.unstored;
}

// Steps to undo and to redo. Changes of one `stroke`, such as the letters of a word, are one step.
const steps = { done: [], undone: [] };

function change(doc, alter, stroke = Symbol()) {
  const before = structuredClone(recall(doc)); // another tab may have been at it
  alter(doc.work);
  if (same(before, doc.work)) return;
  Object.assign(doc.work, { at: Date.now(), saved: false, truthTime: PAGE.truthTime });
  if (steps.done.at(-1)?.stroke !== stroke) steps.done.push({ doc, work: before, stroke });
  steps.undone = [];
  store(doc);
}

// Take the last step of one list, and return its document.
function retrace(from, to) {
  const { doc, work } = steps[from].pop() ?? {};
  if (!doc) return null;
  steps[to].push({ doc, work: doc.work });
  doc.work = { ...work, saved: false, truthTime: PAGE.truthTime };
  store(doc);
  return doc;
}

// Undoing past another tab's change would take that back too.
function forgetSteps(doc) {
  for (const list in steps) steps[list] = steps[list].filter((step) => step.doc !== doc);
}

const valueOf = (doc, name) => readField(name, doc.work.typed[name]).value;
const predicted = (doc, name) => String(doc.fields[name]?.value ?? "");
const isChanged = (doc, name) => doc.work.typed[name] !== doc.start[name];
const isCorrected = (doc) => NAMES.some((name) => isChanged(doc, name)) || Boolean(doc.work.taxes);

// A copy, a broken file or a reminder is offered for setting aside, until a value says otherwise.
const looksUnbookable = (doc) => Boolean(doc.asideUnless?.every((name) => !isChanged(doc, name)));
const isAside = (doc) => !(doc.work.book ?? !looksUnbookable(doc));
const isTruth = (doc) => doc.work.checked && (!isAside(doc) || isCorrected(doc) || "grossamount" in doc.truth);
const isDone = (doc) => doc.work.book === false || (isTruth(doc) && !flawOf(doc) && !needsHeed(doc));
const isOpen = (doc) => (doc.group !== "accept" || doc.work.checked) && !isDone(doc);

// Whoever corrects a document has checked it, so a correction is never left out by oversight.
function correct(doc, alter, stroke) {
  change(doc, (work) => {
    alter(work);
    work.checked = work.confirmed || isCorrected(doc);
  }, stroke);
}
