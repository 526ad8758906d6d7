// The list of documents, and its search.

const GROUPS = {
  review: "To review", error: "Failed", duplicate: "Duplicate",
  accept: "Accepted", checked: "Checked earlier", excluded: "Not to be booked",
};

function buildList(documents, onPick) {
  for (const [group, title] of Object.entries(GROUPS)) {
    const members = documents.filter((doc) => doc.group === group);
    if (!members.length) continue;
    const section = element("section", {}, element("h3", {}, `${title} · ${members.length}`));
    section.dataset.group = group;
    for (const doc of members) {
      doc.entry = element("button", { type: "button", tabIndex: -1, title: doc.label, onclick: () => onPick(doc) });
      describe(doc);
      section.append(doc.entry);
    }
    byId("list").append(section);
  }
}

function describe(doc) {
  const { creditorname, grossamount, documentdate, currency } = doc.work.typed;
  [doc.done, doc.open] = [isDone(doc), isOpen(doc)];
  doc.entry.classList.toggle("checked", doc.done);
  doc.entry.classList.toggle("aside", doc.work.book === false);
  doc.entry.replaceChildren(
    element("span", {}, creditorname || "–"),
    element("span", {}, grossamount, grossamount && !["", "EUR"].includes(currency) ? ` ${currency}` : ""),
    element("small", {}, doc.shortLabel), element("small", {}, documentdate),
    doc.original && doc.group === "review" ? element("em", {}, "may be a duplicate") : "",
  );
}

// An amount or a date is found however it is spelt, and by a part of its German spelling.
function isHit(doc, query) {
  const { typed } = doc.work;
  const german = [
    typed.documentdate.split("-").reverse().join("."),
    ...[typed.grossamount, typed.netamount].map((amount) => amount.replace(".", ",")),
  ];
  const text = [doc.label, doc.kind, ...Object.values(typed), ...german, ...doc.reasons].join("\n").normalize().toLowerCase();
  const fits = (term) =>
    text.includes(term) ||
    ["documentdate", "grossamount", "netamount"].some((name) => {
      const { value } = readField(name, term);
      return value && [value, `-${value}`].includes(typed[name]);
    });
  return fits(query) || query.split(/\s+/).every(fits);
}

function search(documents) {
  const query = byId("search").value.trim().normalize().toLowerCase();
  for (const doc of documents) doc.entry.hidden = !isHit(doc, query);
  for (const section of byId("list").children) section.hidden = !section.querySelector("button:not([hidden])");
}
