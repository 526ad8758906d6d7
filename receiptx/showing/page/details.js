// What is shown of a document and cannot be edited: its verdict, its copies, its items.

function showVerdict(doc, documents, onPick) {
  byId("source").textContent = doc.label;
  byId("verdict").dataset.group = doc.group;
  const pages = doc.pageCount > 1 && `${doc.pageCount} pages`;
  byId("status").textContent = [GROUPS[doc.group], doc.kind, pages].filter(Boolean).join(" · ");
  byId("reasons").replaceChildren(...doc.reasons.map((reason) => element("li", {}, reason)));
  const related = documents.filter((other) => other !== doc && (other.label === doc.original || other.original === doc.label));
  byId("copies").replaceChildren(...related.slice(0, 3).map((other) =>
    element("button", { type: "button", onclick: () => onPick(other) }, `Compare with ${other.shortLabel}`),
  ));
}

function showDetails(doc, viewer) {
  function table(caption, rows) {
    if (!rows.length) return "";
    const body = rows.map(({ cells, spot }, number) => {
      const key = `${caption} ${number}`;
      viewer.mark(key, spot, "item", "quiet");
      const row = { onmouseenter: () => viewer.light(key), onmouseleave: () => viewer.light(null) };
      return element("tr", row, ...cells.map((cell) => element("td", {}, cell ?? "")));
    });
    return element("table", {}, element("caption", {}, caption), ...body);
  }

  const sums = { true: "Items (they add up)", false: "Items (they do not add up)" };
  const items = doc.items.map((item) => ({
    cells: [item.description, [item.quantity, item.unitprice].filter(Boolean).join(" × "), item.amount],
    spot: item,
  }));
  const others = Object.entries(doc.others).map(([name, value]) => ({
    cells: [PAGE.labels[name] ?? name, value],
    spot: doc.fields[name],
  }));
  byId("details").replaceChildren(table(sums[doc.itemsAddUp] ?? "Items", items), table("Other values", others));
}
