// The open bill's inputs. The server reads what is typed, and says what is wrong with it.

const PAUSE = 400; // milliseconds without a key, after which the text so far is saved
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

class Form extends Values {
  unsettled = new Set(); // the keys whose inputs hold the person's own text
  saved = {}; // the text of each that the books have
  clicked = {}; // where values were taken from, which may be printed in several places

  // `desk` has `queue`, `change`, `confirm` and `open`.
  constructor(viewer, desk) {
    super(viewer);
    this.desk = desk;
    for (const name of PAGE.groups.five) this.fields[name].input.placeholder = say("none");
    byId("paidby").setAttribute("list", "creditors");
    const on = (type, handler) => byId("form").addEventListener(type, (event) => {
      if (event.target.matches("input, select")) handler(event.target, event);
    });
    on("focusin", (input) => Object.assign(this, { focused: input, stroke: Symbol() }));
    on("beforeinput", (_, event) => desk.isMoving && event.preventDefault());
    on("input", (input) => this.onInput(input));
    on("focusout", (input) => this.saveSoon(this.keyOf(input), true));
    on("keydown", (input, event) => this.onKey(input, event));
  }

  keyOf = (input) => (input.id in this.fields ? input.id : "taxes");
  boxOf = (key) => this.fields[key]?.box ?? byId("taxes");
  cellsOf = (row) => Object.fromEntries(TAX_COLUMNS.map((column, at) => [column, row.children[at].value]));

  textOf(key) {
    if (key !== "taxes") return byId(key).value;
    return [...byId("tax-rows").children].map(this.cellsOf).filter((row) => Object.values(row).join("").trim());
  }

  onInput(input) {
    const key = this.keyOf(input);
    this.unsettled.add(key);
    this.complain(key, "");
    tell("");
    if (key === "taxes" && input.value && !input.parentNode.nextSibling) this.addTaxRow();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.saveSoon(key, input.matches("select")), PAUSE);
  }

  saveSoon(key, isFinal) {
    const { stroke } = this;
    if (this.unsettled.has(key)) this.desk.queue(() => this.save(key, isFinal, stroke));
  }

  // Until the text is final it is not respelled, and nothing is said against it.
  async save(key, isFinal, stroke, isLeaving) {
    if (!this.unsettled.has(key)) return true;
    const text = this.textOf(key);
    try {
      await this.desk.change({ typed: { [key]: text } }, stroke);
    } catch (error) {
      if (!error.field) throw error;
      if (isFinal) this.complain(key, error.message);
      return false;
    }
    this.saved[key] = text;
    const staysInRows = key === "taxes" && !isLeaving && byId("taxes").contains(document.activeElement);
    if (isFinal && !staysInRows && same(text, this.textOf(key))) this.forget(key);
    return true;
  }

  // Save all that was typed, and tell whether it could be.
  async flush() {
    for (const key of [...this.unsettled]) {
      if (await this.save(key, true, this.stroke, true)) continue;
      this.focus(this.boxOf(key).contains(this.focused) ? this.focused.id : key === "taxes" ? "rate-0" : key);
      return false;
    }
    return true;
  }

  get isSaved() {
    return [...this.unsettled].every((key) => same(this.saved[key], this.textOf(key)));
  }

  forget(key) {
    delete this.saved[key];
    this.unsettled.delete(key);
    this.complain(key, "");
    this.show(this.bill);
  }

  complain(key, problem) {
    this.boxOf(key).querySelector(".problem").textContent = problem;
    if (key !== "taxes") byId(key).ariaInvalid = Boolean(problem) && this.unsettled.has(key);
  }

  onKey(input, event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
    if (event.key === "Escape") this.desk.queue(() => this.restore(input));
    if (event.key !== "Enter" || event.repeat) return;
    event.preventDefault();
    const inputs = [...byId("form").querySelectorAll("input, select")].filter((one) => !one.closest("details:not([open])"));
    const next = inputs[inputs.indexOf(input) + (event.shiftKey ? -1 : 1)];
    if (!event.shiftKey && (input.id === PAGE.groups.five.at(-1) || !next)) this.desk.confirm();
    else if (next) this.focus(next.id);
  }

  async restore(input) {
    const key = this.keyOf(input);
    const isChanged = key === "taxes" ? key in this.bill.decided : this.bill.fields[key].changed;
    this.forget(key);
    if (isChanged && !this.isLocked) await this.desk.change({ undo: [key] });
    this.focus(input.id);
  }

  // Put a word of the page into the focused input. `ask` gets the field, and returns the value.
  async take(ask, isAdding) {
    const input = this.focused;
    const key = this.keyOf(input);
    if (this.isLocked || input.matches("select, #account, #expense, #taxkey")) return;
    const { text, spot } = await ask(input.id.split("-")[0]);
    const [before, wasUnsettled] = [input.value, this.unsettled.has(key)];
    input.value = isAdding ? `${before} ${text}` : text;
    this.unsettled.add(key);
    if (await this.save(key, true, Symbol(), true)) {
      if (!isAdding) this.clicked[key] = { text: input.value, spot };
      this.show(this.bill);
    } else {
      input.value = before;
      input.ariaInvalid = false;
      if (!wasUnsettled) this.unsettled.delete(key);
    }
    input.select();
  }

  focus(id) {
    const input = byId("form").querySelector(`#${CSS.escape(id)}`) ?? byId(PAGE.groups.five[0]);
    if (input.closest("details")) byId("more").open = true;
    input.focus({ preventScroll: true });
    input.scrollIntoView({ block: "nearest" });
    input.select?.();
    this.focused = input;
    this.viewer.light(input.id);
  }

  get isLocked() {
    return this.bill.isLocked || (Boolean(this.bill.handed) && !this.bill.isOpen && !this.isUnlocked);
  }

  open(bill) {
    Object.assign(this, { clicked: {}, saved: {}, isUnlocked: false });
    this.unsettled.clear();
    for (const key of [...Object.keys(this.fields), "taxes"]) this.complain(key, "");
    super.open(bill);
    this.focus(bill.focus);
  }

  show(bill) {
    super.show(bill);
    this.showReasons(bill);
    for (const input of byId("form").querySelectorAll("input")) input.readOnly = this.isLocked;
    for (const select of byId("form").querySelectorAll("select")) select.disabled = this.isLocked;
    byId("outcome").textContent = bill.outcome;
    byId("action").textContent = say(bill.action);
    byId("aside").hidden = bill.action === "set_aside" || this.isLocked;
    byId("cut").hidden = !bill.pages.length || this.isLocked;
    byId("join-previous").hidden = !bill.previous || this.isLocked;
    byId("join-next").hidden = !bill.next || this.isLocked;
  }

  showField(name, field) {
    const { input } = this.fields[name];
    const { text, spot } = this.clicked[name] ?? {};
    const place = text === field.text ? { spot, overruled: false } : {};
    super.showField(name, { ...field, ...place, ...(this.unsettled.has(name) && { text: input.value }) });
    if ("usual" in field) input.placeholder = field.usual;
  }

  // An empty row always waits below the others.
  showTaxes(rows) {
    if (!this.unsettled.has("taxes")) super.showTaxes([...rows, {}]);
  }

  addTaxRow() {
    super.addTaxRow().forEach((cell) => (cell.readOnly = false));
  }

  // The buttons are numbered, for Ctrl and a digit.
  showReasons({ reasons, handed, original }) {
    this.offered = [];
    const button = (label, onclick, className = "") => element(
      "button", { tabIndex: -1, className, onclick }, `${label} `,
      this.offered.push(onclick) < 10 ? element("kbd", {}, `${say("ctrl")} ${this.offered.length}`) : "",
    );
    const item = (text, buttons, className = "") =>
      element("li", { className }, element("span", {}, text), element("div", {}, ...buttons));
    const items = reasons.map(({ text, offers, isAnswered }) => item(
      text,
      offers.map(({ label, typed, isTaken }) => button(label, () => this.takeOffer(typed), isTaken ? "taken" : "")),
      isAnswered ? "answered" : "",
    ));
    if (original) items.at(-1)?.lastChild.append(button(say("compare"), () => this.desk.open(original)));
    const unlock = () => {
      this.isUnlocked = true;
      this.show(this.bill);
    };
    if (handed) items.push(item(handed, this.isLocked && !this.bill.isLocked ? [button(say("unlock"), unlock)] : []));
    byId("reasons").replaceChildren(...items);
  }

  takeOffer(typed) {
    if (this.desk.isMoving) return;
    this.desk.queue(async () => {
      Object.keys(typed).filter((key) => this.unsettled.has(key)).forEach((key) => this.forget(key));
      await this.desk.change({ typed });
      this.focus(Object.keys(typed).find((key) => key in this.fields) ?? this.focused.id);
    });
  }
}
