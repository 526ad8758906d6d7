// The truth file. It also holds all that the files given to `show --truth` said, so it can replace them.

function truthOf(doc) {
  if (!doc.work.at) return doc.truth;
  if (!isTruth(doc)) return {};
  const isNew = (name) => isChanged(doc, name) || (FIVE.includes(name) && !(name in doc.truth));
  const values = NAMES.filter(isNew).map((name) => [name, valueOf(doc, name)]);
  const taxes = doc.work.taxes?.filter(isFilled).map((row) =>
    Object.fromEntries(TAX_COLUMNS.map((column) => [column, readField(column, row[column]).value])),
  );
  return { ...doc.truth, ...Object.fromEntries(values), ...(taxes && { taxes }) };
}

function instructionsOf(doc) {
  const { book: _, ...others } = doc.instructions;
  const { book, at } = doc.work;
  // A row without a hash would also set aside the new scan that takes the broken file's name.
  const holds = book === false ? doc.name.sha256 || !doc.failed : book && (!at || (isTruth(doc) && !doc.failed));
  return holds ? { ...others, book } : others;
}

// Files with the same bytes share their values, so only the copy that was edited last gives them.
function rowsOf(documents) {
  const rank = (doc) => doc.work.at || (doc.original ? -1 : 0);
  const bytes = ({ name }) => JSON.stringify(name.sha256 ? [name.sha256, name.part] : name);
  const checked = documents.filter((doc) => Object.keys(truthOf(doc)).length);
  const speakers = new Map(checked.sort((a, b) => rank(a) - rank(b)).map((doc) => [bytes(doc), doc]));
  return documents.flatMap((doc) => {
    const said = { ...(speakers.get(bytes(doc)) === doc && truthOf(doc)), ...instructionsOf(doc) };
    return Object.keys(said).length ? [{ ...doc.name, ...said }] : [];
  });
}

function download(rows, documents) {
  const lines = [...rows, ...PAGE.otherRows].map((row) => `${JSON.stringify(row)}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  element("a", { href, download: "truth.jsonl" }).click();
  for (const doc of documents.filter(({ work }) => work.at && !work.saved)) {
    doc.work.saved = true;
    store(doc);
  }
  onlyInMemory = false;
}
