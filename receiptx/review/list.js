// The chosen bills. All their ids are known, and only the lines around the open one are fetched.

const AT_ONCE = 25;

class List {
  ids = [];
  from = 0;

  constructor(onPick) {
    this.onPick = onPick;
  }

  get choice() {
    return { month: byId("month").value, status: byId("shown").value, search: byId("search").value };
  }

  async load() {
    this.ids = (await ask("bills", this.choice)).ids;
  }

  // Ids rise in the order of the list, so a bill that has left it still has neighbours.
  beside(id, by) {
    return by > 0 ? this.ids.find((other) => other > id) : this.ids.findLast((other) => other < id);
  }

  async showAround(id) {
    const at = Math.max(this.ids.findIndex((other) => other >= id), 0);
    const isInSight = this.from <= at && at < this.from + AT_ONCE - 3;
    this.current = id;
    markEntry(byId(`bill-${id}`));
    await this.show(isInSight ? this.from : at - 3);
  }

  async show(from) {
    const [call, ids] = [(this.call = Symbol()), this.ids];
    this.from = from = Math.max(Math.min(from, ids.length - AT_ONCE), 0);
    const inSight = ids.slice(from, from + AT_ONCE).map((id) => ["id", id]);
    const { entries, ...counts } = await ask("overview", [...inSight, ["month", this.choice.month]]);
    if (call !== this.call) return;
    const further = (text, count, to) =>
      count > 0 ? element("button", { className: "further", tabIndex: -1, onclick: () => this.show(to) }, say(text, { count })) : "";
    byId("list").replaceChildren(
      !ids.length && this.choice.search && this.choice.status !== "all" ? element("p", { className: "note" }, say("no_hits")) : "",
      further("earlier", from, from - AT_ONCE),
      ...entries.map((bill) => Object.assign(listEntry(bill, () => this.onPick(bill.id)), { id: `bill-${bill.id}` })),
      further("later", ids.length - from - AT_ONCE, from + AT_ONCE),
    );
    if (!byId(`bill-${this.current}`)) byId("list").scrollTo(0, 0);
    markEntry(byId(`bill-${this.current}`));
    this.showCounts(counts);
  }

  showCounts({ left, done, months }) {
    const total = Object.values(done).reduce((sum, count) => sum + count, 0);
    Object.assign(byId("progress"), { max: total + left || 1, value: total });
    byId("left").textContent = say("left", { left });
    byId("counts").textContent = Object.entries(done).map(([status, count]) => `${say(status)} ${count}`).join(" · ");
    months.forEach((month) => this.addMonth(month));
  }

  addMonth(month) {
    const options = [...byId("month").options].slice(1);
    if (options.some(({ value }) => value === month)) return;
    byId("month").add(element("option", { value: month }, month), options.find(({ value }) => value < month));
  }
}
