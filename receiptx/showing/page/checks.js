// What is wrong with a document's values. A flaw cannot be saved; a warning can be overruled.

const ROUNDING = 0.025;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const totalsOf = (doc) => ["grossamount", "netamount"].map((name) => numberOf(name, doc.work.typed[name]));
const isFilled = (row) => TAX_COLUMNS.some((column) => row[column].trim());

// The tax on a long bill is the sum of its lines' rounded taxes.
const fitsRate = (rate, net, tax) =>
  Math.abs((net * rate) / 100 - tax) <= Math.min(ROUNDING + Math.abs(tax) / 1000, 0.105);

// A single row that nobody has edited follows corrected totals, as long as its rate fits them.
// After that it goes, if the document does not state it.
function taxRowsOf(doc) {
  const [[gross, net], [only, second]] = [totalsOf(doc), doc.taxes];
  const follows = only && !second && fitsRate(numberOf("rate", only.rate), net, gross - net);
  const following = () => [{ rate: only.rate, net: net.toFixed(2), tax: (gross - net).toFixed(2) }];
  return doc.work.taxes ?? (follows ? following() : doc.taxesStated ? doc.taxes : []);
}

function problemOf(doc, name) {
  if (name === "grossamount" && doc.failed && !isAside(doc) && !doc.work.typed[name].trim()) {
    return "Type the gross from the paper, or set the file aside.";
  }
  return name === "currency" && !isChanged(doc, name) ? undefined : readField(name, doc.work.typed[name]).problem;
}

function taxProblemOf(row, column) {
  const lacksRate = column === "rate" && isFilled(row) && !row.rate.trim();
  return lacksRate ? "Type this row's rate, or empty the row." : readField(column, row[column]).problem;
}

// The id of the first input with a flaw.
function flawOf(doc) {
  const cells = (doc.work.taxes ?? []).flatMap((row, number) =>
    TAX_COLUMNS.filter((column) => taxProblemOf(row, column)).map((column) => `${column}-${number}`),
  );
  return NAMES.find((name) => problemOf(doc, name)) ?? cells[0];
}

function* taxWarnings(doc, gross, net) {
  const rows = taxRowsOf(doc).filter(isFilled).map((row) => {
    const [rate, base, tax] = TAX_COLUMNS.map((column) => numberOf(column, row[column]));
    return { rate, base, tax: isNaN(tax) ? (base * rate) / 100 : tax };
  });
  if (!rows.length || rows.some(({ rate, base }) => isNaN(rate + base))) return;
  for (const { rate, base, tax } of rows.filter((row) => !fitsRate(row.rate, row.base, row.tax))) {
    yield `${rate} % of ${base.toFixed(2)} is ${((base * rate) / 100).toFixed(2)}, not ${tax.toFixed(2)}.`;
  }
  const total = sum(rows.map(({ base, tax }) => base + tax));
  const nets = [rows, rows.filter(({ rate }) => rate)].map((some) => sum(some.map(({ base }) => base)));
  if (Math.abs(total - gross) > ROUNDING) yield `The tax rows add up to ${total.toFixed(2)}, not to the gross.`;
  else if (nets.every((each) => Math.abs(each - net) > ROUNDING)) {
    yield `The tax rows' nets add up to ${nets[0].toFixed(2)}, not to the net.`;
  }
}

function warningsOf(doc) {
  if (isAside(doc)) return "";
  const [[gross, net], date] = [totalsOf(doc), valueOf(doc, "documentdate")];
  const contradiction =
    (gross * net < 0 && "Gross and net have different signs.") ||
    (Math.abs(gross) < Math.abs(net) && "The gross is below the net.");
  const isStillCopy = doc.original && !["invoicenumber", "documentdate", "grossamount"].some((name) => isChanged(doc, name));
  return [
    isStillCopy && `It seems to be the same bill as ${doc.original}.`,
    valueOf(doc, "grossamount") === null && "Without a gross it cannot be booked.",
    date === null && "Without a date it cannot be booked.",
    new Date(date) - Date.now() > 24 * 3600 * 1000 && "The date is in the future.",
    ...(contradiction ? [contradiction] : taxWarnings(doc, gross, net)),
  ].filter(Boolean).join("\n");
}

// What came checked from a truth file, and was left alone, has been answered for.
const needsHeed = (doc) => Boolean(doc.work.at) && !["", doc.work.heeded].includes(warningsOf(doc));
