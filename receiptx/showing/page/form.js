// The open document's values and tax rows. A document's text only ever becomes a text node or an
// input's value.

const ORIGINS = { derived: "calculated", qr: "from the QR code", xml: "from the e-invoice" };

class Form {
  constructor(viewer, onChange, onLast) {
    Object.assign(this, { viewer, onChange, onLast, fields: {} });
    NAMES.forEach((name) => this.addField(name));
  }

  // `entry` says how an input's text is read, and where it is kept.
  input(id, entry, properties) {
    const input = element("input", { id, autocomplete: "off", spellcheck: false, entry, ...properties });
    input.onfocus = () => {
      [this.focused, this.stroke] = [input, Symbol()];
      this.viewer.light(id);
    };
    input.oninput = () => this.edit(input, input.value);
    input.onblur = () => this.settle();
    input.onkeydown = (event) => this.onKey(input, event);
    return input;
  }

  addField(name) {
    const entry = {
      reader: name,
      get: () => this.doc.work.typed[name],
      set: (work, text) => (work.typed[name] = text),
      restore: (work) => {
        work.typed[name] = this.doc.start[name];
        delete work.spots[name];
      },
    };
    const input = this.input(name, entry, { name, placeholder: "none" });
    const [hint, cut] = [element("small"), element("canvas")];
    const problem = element("div", { className: "problem", role: "alert" });
    const field = element(
      "div", { className: "field" }, hint, element("label", { htmlFor: name }, PAGE.labels[name]),
      element("div", { className: "entry" }, input, cut), problem,
    );
    field.style.setProperty("--colour", `var(--${name})`);
    byId("fields").append(field);
    this.fields[name] = { input, hint, cut, problem };
  }

  addTaxRow(number) {
    const cells = TAX_COLUMNS.map((column) => {
      const entry = {
        reader: column,
        get: () => taxRowsOf(this.doc)[number]?.[column] ?? "",
        set: (work, text) => {
          work.taxes = structuredClone(taxRowsOf(this.doc));
          while (work.taxes.length <= number) work.taxes.push({ rate: "", net: "", tax: "" });
          work.taxes[number][column] = text;
        },
        restore: (work) => delete work.taxes,
      };
      const properties = { ariaLabel: `${column} of tax row ${number + 1}` };
      return element("td", {}, this.input(`${column}-${number}`, entry, properties));
    });
    byId("tax-rows").append(element("tr", {}, ...cells));
  }

  open(doc) {
    this.settle();
    this.doc = doc;
    this.show();
  }

  edit(input, text, spot) {
    this.typing = spot ? null : input;
    correct(this.doc, (work) => {
      input.entry.set(work, spot ? respelt(input.entry.reader, text) : text);
      if (spot && this.fields[input.id]) work.spots[input.id] = spot;
    }, spot ? Symbol() : this.stroke);
    this.onChange();
  }

  // Once the typing ends, respell it, or say what is wrong with it.
  settle() {
    const { entry } = this.typing ?? {};
    if (!entry) return;
    this.typing = null;
    correct(this.doc, (work) => entry.set(work, respelt(entry.reader, entry.get())), this.stroke);
    this.onChange();
  }

  focus(id) {
    const input = byId(id) ?? byId(FIVE[0]);
    input.focus();
    input.select();
    input.onfocus();
  }

  onKey(input, event) {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") {
      this.typing = null;
      correct(this.doc, input.entry.restore);
      this.onChange();
      this.focus(input.id);
    } else if (event.key === "Enter" && !event.repeat) {
      const inputs = [...byId("form").querySelectorAll("input")];
      const next = inputs[inputs.indexOf(input) + (event.shiftKey ? -1 : 1)];
      if (!event.shiftKey && (input.id === FIVE.at(-1) || !next)) this.onLast();
      else if (next) this.focus(next.id);
    }
  }

  takeWord(word, spot, adding) {
    this.settle();
    const { id, entry } = this.focused;
    const before = this.spotOf(id);
    if (adding && before?.box && (before.page ?? 0) === spot.page) {
      spot.box = spot.box.map((side, i) => (i < 2 ? Math.min : Math.max)(side, before.box[i]));
    }
    this.edit(this.focused, adding ? `${entry.get()} ${word}` : partOf(entry.reader, word), spot);
    this.focus(id);
  }

  spotOf(name) {
    return this.doc.work.spots[name] ?? (predicted(this.doc, name) ? this.doc.fields[name] : null);
  }

  show() {
    NAMES.forEach((name) => this.showField(name));
    this.showTaxes();
  }

  // Returns the problem, which waits while the input is being typed in.
  fill(input, isEdited, problem) {
    if (input.value !== input.entry.get()) input.value = input.entry.get();
    const shown = input === this.typing ? "" : (problem ?? "");
    input.classList.toggle("changed", isEdited);
    input.ariaInvalid = Boolean(shown);
    return shown;
  }

  showField(name) {
    const { doc, viewer } = this;
    const { input, hint, cut, problem } = this.fields[name];
    const [field, spot] = [doc.fields[name] ?? {}, this.spotOf(name)];
    const differs = doc.work.typed[name] !== predicted(doc, name);
    problem.textContent = this.fill(input, differs, problemOf(doc, name));
    viewer.mark(name, spot, name, differs && spot === field ? "overruled" : "");
    viewer.cutOut(spot, cut);
    input.parentNode.classList.toggle("long", input.value.length > 14);
    const sure = field.confidence == null ? "" : `${Math.round(100 * field.confidence)} %`;
    const page = spot?.box && viewer.pages.length > 1 && `page ${(spot.page ?? 0) + 1}`;
    const remarks = differs ? [`was ${predicted(doc, name) || "empty"}`] : [field.value && ORIGINS[field.origin], sure];
    hint.className = !differs && field.confidence < 0.9 ? "doubt" : "";
    hint.textContent = [page, ...remarks].filter(Boolean).join(" · ");
  }

  // An empty row always waits below the others.
  showTaxes() {
    const [rows, body] = [taxRowsOf(this.doc), byId("tax-rows")];
    const count = rows.length + (rows.every(isFilled) ? 1 : 0);
    while (body.rows.length < count) this.addTaxRow(body.rows.length);
    while (body.rows.length > count) body.lastChild.remove();
    const problems = [...body.rows].flatMap((_, number) => TAX_COLUMNS.map((column) => {
      const row = this.doc.work.taxes?.[number];
      const isEdited = Boolean(row) && row[column] !== (this.doc.taxes[number]?.[column] ?? "");
      return this.fill(byId(`${column}-${number}`), isEdited, row && taxProblemOf(row, column));
    }));
    byId("tax-problem").textContent = problems.find(Boolean) ?? "";
    const [gross, net] = totalsOf(this.doc);
    const rate = ((100 * (gross - net)) / net).toFixed(1);
    byId("tax").textContent = gross && net ? `Gross less net is ${(gross - net).toFixed(2)}, or ${rate} % of the net.` : "";
  }
}
