// A bill's line in the list, its verdict and its values. A document's text only ever becomes a text
// node or an input's value.

const TAX_COLUMNS = ["rate", "net", "tax"];
const LONG = 12; // characters, beyond which a value gets the whole width

function listEntry(bill, onclick) {
  const entry = element(
    "button", { className: "entry", tabIndex: -1, title: bill.label, onclick },
    element("span", {}, bill.creditor ?? "–"), element("span", {}, bill.gross),
    element("small", {}, bill.shortLabel), element("small", {}, bill.date),
  );
  entry.dataset.status = bill.status;
  return entry;
}

function markEntry(entry) {
  byId("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  entry?.setAttribute("aria-current", "true");
  entry?.scrollIntoView({ block: "nearest" });
}

// Shows values, and takes none: the review's form extends it.
class Values {
  fields = {};

  constructor(viewer) {
    this.viewer = viewer;
    for (const [group, names] of Object.entries(PAGE.groups)) names.forEach((name) => this.addField(group, name));
  }

  addField(group, name) {
    const options = PAGE.choices[name]?.map((value) => element("option", { value }, say(value)));
    const input = options
      ? element("select", { id: name, disabled: true }, element("option"), ...options)
      : element("input", { id: name, readOnly: true, autocomplete: "off", spellcheck: false });
    const [hint, cut] = [element("small"), element("canvas")];
    const box = element(
      "div", { className: "field" }, element("label", { htmlFor: name }, PAGE.labels[name]), input, hint, cut,
      element("div", { className: "problem", role: "alert" }),
    );
    if (["five", "extras"].includes(group)) box.style.setProperty("--colour", `var(--${name}, var(--extra))`);
    input.addEventListener("focus", () => this.viewer.light(name));
    byId(group).append(box);
    this.fields[name] = { group, box, input, hint, cut };
  }

  addTaxRow() {
    const number = byId("tax-rows").children.length;
    const cells = TAX_COLUMNS.map((column) => element("input", {
      id: `${column}-${number}`, ariaLabel: `${say(column)} ${number + 1}`, readOnly: true, autocomplete: "off",
    }));
    byId("tax-rows").append(element("div", { className: "trio" }, ...cells));
    return cells;
  }

  open(bill) {
    byId("values").hidden = false;
    this.viewer.show(bill.pages, bill.note);
    this.showItems(bill);
    this.show(bill);
    byId("form").scrollTo(0, 0);
  }

  show(bill) {
    this.bill = bill;
    byId("verdict").dataset.status = bill.status;
    byId("status").textContent = bill.title;
    Object.assign(byId("source"), { textContent: bill.shortLabel, title: bill.label });
    byId("reasons").replaceChildren(...bill.reasons.map(({ text }) => element("li", {}, text)));
    for (const name in this.fields) this.showField(name, bill.fields[name]);
    this.showTaxes(bill.taxes);
  }

  showField(name, field) {
    const { group, box, input, hint, cut } = this.fields[name];
    if (input.value !== field.text) input.value = field.text;
    input.classList.toggle("changed", Boolean(field.changed));
    box.classList.toggle("long", name === "creditorname" || field.text.length > LONG);
    Object.assign(hint, { textContent: field.hint ?? "", title: field.hint ?? "", className: field.doubt ? "doubt" : "" });
    this.viewer.mark(name, field.spot, name, group !== "five" ? "quiet" : field.overruled ? "overruled" : "");
    this.viewer.cutOut(field.overruled ? null : field.spot, cut);
  }

  showTaxes(rows) {
    const body = byId("tax-rows");
    while (body.children.length < rows.length) this.addTaxRow();
    while (body.children.length > rows.length) body.lastChild.remove();
    rows.forEach((row, number) => TAX_COLUMNS.forEach((column) => {
      const [input, text] = [byId(`${column}-${number}`), row[column] ?? ""];
      if (input.value !== text) input.value = text;
    }));
  }

  showItems({ items, itemsTitle }) {
    const rows = items.map(({ cells, spot }, number) => {
      this.viewer.mark(`item ${number}`, spot, "item", "quiet");
      const row = { onmouseenter: () => this.viewer.light(`item ${number}`), onmouseleave: () => this.viewer.light(null) };
      return element("tr", row, ...cells.map((cell) => element("td", {}, cell)));
    });
    byId("items").replaceChildren(element("caption", {}, itemsTitle), ...rows);
    byId("items").hidden = !rows.length;
  }
}
