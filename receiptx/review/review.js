// The way from bill to bill, and the keys. Calls to the books run one after another.

const ADDRESS = new URLSearchParams(location.search);
const ALWAYS = { token: ADDRESS.get("token"), language: document.documentElement.lang };
const urlOf = (path, query = {}) => `${path}?${new URLSearchParams(ALWAYS)}&${new URLSearchParams(query)}`;

async function ask(path, query, sent) {
  const options = sent === undefined ? {} : { method: "POST", body: JSON.stringify(sent) };
  const response = await fetch(urlOf(path, query), options).catch(() => null);
  if (!response || response.status === 403) throw new Error(say("unreachable"));
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.problem), { field: answer.field });
  return answer;
}

const tell = (textContent, className = "") => Object.assign(byId("message"), { textContent, className });

class Desk {
  viewer = new Viewer(byId("pages"));
  form = new Form(this.viewer, this);
  list = new List((id) => this.open(id));
  pointer = new Pointer(this.viewer, (place, isAdding) => this.takeWord(place, isAdding));
  steps = { done: [], undone: [] };
  pictures = new Map(); // those of the next bill, by their address
  work = Promise.resolve();
  waiting = 0;
  moves = 0;
  learning = 0; // how often it was asked for, and is not done

  get isMoving() {
    return this.moves > 0;
  }

  queue(task) {
    document.body.ariaBusy = ++this.waiting > 0;
    this.work = this.work.then(task).catch((error) => tell(error.message, "problem"));
    return this.work.then(() => (document.body.ariaBusy = --this.waiting > 0));
  }

  // Leave the open bill, once what was typed is saved. Keys meant for the next one change nothing.
  move(task) {
    this.moves++;
    this.queue(async () => (await this.form.flush()) && task()).then(() => this.moves--);
  }

  // A decision applies to the bill on the screen, so one that comes between two bills is dropped.
  decide(task) {
    if (this.bill && !this.isMoving) this.move(task);
  }

  async post(path, sent, stroke) {
    const before = this.bill.decided;
    this.form.show(Object.assign(this.bill, await ask(`bills/${this.bill.id}${path}`, {}, sent)));
    if (same(before, this.bill.decided)) return;
    tell(say("saved"));
    if (stroke === null) return;
    const last = this.steps.done.at(-1);
    if (stroke && last?.stroke === stroke) last.after = this.bill.decided;
    else this.steps.done.push({ id: this.bill.id, before, after: this.bill.decided, stroke });
    this.steps.undone = [];
  }

  async change(sent, stroke) {
    const wasOpen = this.bill.isOpen;
    await this.post("", sent, stroke);
    if (wasOpen !== this.bill.isOpen) await this.list.load();
    this.showList();
  }

  showList() {
    this.list.showAround(this.bill?.id).catch(() => {}); // The next call says what is wrong.
  }

  async fetchBill(id) {
    const bill = await ask(`bills/${id}`);
    for (const page of bill.pages) page.image = this.pictures.get((page.picture = urlOf(page.picture)));
    return bill;
  }

  async prefetch(id) {
    const { pages, fields } = await this.fetchBill(id);
    const wanted = new Set([0, ...PAGE.groups.five.map((name) => fields[name].spot?.page ?? 0)]);
    this.pictures = new Map(pages.filter((_, number) => wanted.has(number)).map(({ picture, image }) =>
      [picture, image ?? element("img", { src: picture })]));
    for (const image of this.pictures.values()) await image.decode();
  }

  async show(id) {
    const bill = id && (await this.fetchBill(id));
    this.pointer.setStarts(null);
    this.bill = bill;
    byId("values").hidden = byId("actions").hidden = byId("document-tools").hidden = !bill;
    history.replaceState(null, "", urlOf("", { ...this.list.choice, bill: id ?? "" }));
    if (byId("message").className) tell("");
    if (bill) this.showBill(bill);
    else await this.showEnd();
    this.showList();
    this.learn();
  }

  // What a confirmation teaches may settle other bills, the open one too. Nothing waits for that.
  async learn() {
    if (this.learning++) return;
    while (this.learning) {
      const asked = this.learning;
      const { hasChanged } = await ask("learn", {}, null).catch(() => ({}));
      if (hasChanged) this.refresh();
      this.learning -= asked;
    }
  }

  refresh = () => this.queue(async () => {
    await this.list.load();
    if (!this.bill) return this.show(this.list.ids[0]);
    const { pages: _, ...now } = await ask(`bills/${this.bill.id}`);
    // A confirmation that already waits is for the values that were on the screen.
    if (!this.isMoving) {
      if (now.digest !== this.bill.digest) tell(say("changed_meanwhile"), "problem");
      this.form.show(Object.assign(this.bill, now));
    }
    this.showList();
  });

  showBill(bill) {
    this.form.open(bill);
    Object.assign(byId("download"), { hidden: !bill.hasFile, href: urlOf(`bills/${bill.id}/file`) });
    const next = this.list.beside(bill.id, 1) ?? this.list.ids[0];
    if (next && next !== bill.id) this.prefetch(next).catch(() => {});
  }

  async showEnd() {
    const left = (await ask("bills")).ids.length;
    const isQueue = this.list.choice.status === "queue";
    this.viewer.show([], say(!isQueue ? "no_bills" : left ? "left_elsewhere" : "finished", { left }));
  }

  open = (id) => this.move(() => this.show(id));

  step = (by) => this.move(async () => {
    await this.list.load();
    const id = this.bill ? this.list.beside(this.bill.id, by) : this.list.ids[0];
    if (id) await this.show(id);
  });

  // The bills of another month, status or search.
  choose = (id) => this.move(async () => {
    await this.list.load();
    const first = () => this.show(this.list.ids[0]);
    await (id ? this.show(id).catch(first) : first());
  });

  find = () => this.queue(async () => {
    await this.list.load();
    if (!this.list.ids.length && this.list.choice.search) byId("shown").value = "all";
    this.choose();
  });

  async goOn() {
    await this.list.load();
    await this.show(this.list.beside(this.bill.id, 1) ?? this.list.ids[0]);
  }

  confirm = () => this.decide(async () => {
    try {
      await this.post("/confirm", this.bill.digest);
    } catch (error) {
      await this.show(this.bill.id);
      throw error;
    }
    if (!this.bill.isOpen) return this.goOn();
    this.form.focus(this.bill.focus);
    this.learn();
    throw new Error(say("still_open"));
  });

  setAside = () => this.decide(async () => {
    if (this.form.isLocked) return;
    await this.post("", { typed: { book: false } });
    await this.goOn();
  });

  // Only what the step changed is put back, so that a colleague's changes stay.
  retrace = (from, to, text) => this.queue(async () => {
    await this.form.flush();
    [...this.form.unsettled].forEach((key) => this.form.forget(key));
    const step = this.steps[from].pop();
    if (!step) return;
    const { id, before, after } = step;
    if (id !== this.bill?.id) await this.show(id);
    const typed = Object.fromEntries(Object.entries(before).filter(([key, value]) => !same(value, after[key])));
    const undo = Object.keys(after).filter((key) => !(key in before));
    await this.change({ typed: { ...typed, checked: before.checked ?? null }, undo }, null);
    this.steps[to].push({ id, before: after, after: before });
    this.form.focus(this.form.focused.id);
    tell(say(text));
  });

  takeWord({ page, word }, isAdding) {
    const path = `bills/${this.bill.id}/pages/${page}/words/${word}`;
    if (!this.isMoving) this.queue(() => this.form.take((field) => ask(path, { field }), isAdding));
  }

  recut = (path, sent) => this.decide(async () => {
    tell(say("reading"));
    const { ids } = await ask(`bills/${this.bill.id}/${path}`, {}, sent);
    this.steps = { done: [], undone: [] };
    await this.list.load();
    await this.show(ids[0]);
    tell(say("saved"));
  });

  cut() {
    const { starts } = this.pointer;
    if (starts?.length) this.recut("cut", starts);
    else if (this.bill?.pages.length && !this.form.isLocked) this.pointer.setStarts(starts ? null : []);
  }

  join(other) {
    if (other && !this.form.isLocked && window.confirm(say("join_really"))) this.recut("join", other);
  }
}

const desk = new Desk();
const once = (handler) => ({ repeat, detail }) => void (repeat || detail > 1 || handler());
const inForm = (handler) => (event) => event.target !== byId("search") && void handler(event);
const undo = () => desk.retrace("done", "undone", "undone");
const redo = () => desk.retrace("undone", "done", "redone");

listenForKeys({
  ...desk.viewer.keys(desk.step),
  ...Object.fromEntries([..."123456789"].map((digit) => [`Ctrl ${digit}`, once(() => desk.bill && desk.form.offered[digit - 1]?.())])),
  "Ctrl enter": once(desk.confirm),
  "Ctrl d": once(desk.setAside),
  "Ctrl k": once(() => desk.cut()),
  "Ctrl j": once(() => desk.join(desk.bill?.previous)),
  "Ctrl m": () => byId("month").showPicker?.() ?? byId("month").focus(),
  "Ctrl s": () => desk.queue(() => desk.form.flush()),
  "Ctrl z": inForm(({ shiftKey }) => (shiftKey ? redo() : undo())),
  "Ctrl y": inForm(redo),
});

// While cutting, these keys do not reach the form.
addEventListener("keydown", (event) => {
  const handler = desk.pointer.starts && {
    " ": () => desk.pointer.toggleStart(desk.viewer.at, 0),
    Enter: () => desk.cut(),
    Escape: () => desk.pointer.setStarts(null),
  }[event.key];
  if (!handler) return;
  event.preventDefault();
  event.stopPropagation();
  handler();
}, true);

// A button or a page never takes the focus, so no later Space or Enter can press it.
addEventListener("mousedown", (event) => event.target.closest("button, .sheet") && event.preventDefault());
addEventListener("beforeunload", (event) => {
  if (desk.form.isSaved) return;
  desk.queue(() => desk.form.flush());
  event.preventDefault();
});
addEventListener("focus", desk.refresh); // `add` or a colleague may have been at work.

byId("confirm").onclick = once(desk.confirm);
byId("aside").onclick = once(desk.setAside);
byId("cut").onclick = () => desk.cut();
byId("join-previous").onclick = () => desk.join(desk.bill.previous);
byId("join-next").onclick = () => desk.join(desk.bill.next);
byId("month").onchange = byId("shown").onchange = () => desk.choose();
byId("search").onkeydown = ({ key }) => void (key === "Enter" && desk.find());
byId("search").oninput = () => {
  clearTimeout(desk.searchTimer);
  desk.searchTimer = setTimeout(() => desk.queue(() => desk.list.load().then(() => desk.list.show(0))), PAUSE);
};
byId("language").onclick = (event) => {
  event.preventDefault();
  const address = new URL(location);
  address.searchParams.set("language", ALWAYS.language === "de" ? "en" : "de");
  desk.move(() => location.assign(address));
};

if (ADDRESS.get("month")) desk.list.addMonth(ADDRESS.get("month"));
byId("month").value = ADDRESS.get("month") ?? "";
byId("shown").value = ADDRESS.get("status") ?? "queue";
byId("search").value = ADDRESS.get("search") ?? "";
desk.choose(Number(ADDRESS.get("bill")));
ask("creditors").then(({ names }) => byId("creditors").append(...names.map((value) => element("option", { value }))));
