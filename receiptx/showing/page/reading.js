// The page of `show --html`, which holds all its bills.

const viewer = new Viewer(byId("pages"));
const values = new Values(viewer);
const bills = [...document.querySelectorAll("template.bill")].map(({ content }) => ({
  ...JSON.parse(content.querySelector(".values").textContent), content,
}));
const hits = () => bills.filter((bill) => !bill.entry.hidden);
let current;

function openBill(bill) {
  if (!bill) return;
  current = bill;
  markEntry(bill.entry);
  const pages = [...bill.content.querySelectorAll(".page")].map((page) => JSON.parse(page.textContent));
  values.open({ ...bill, pages });
  for (const { group, box, input } of Object.values(values.fields)) box.hidden = group !== "five" && !input.value;
  byId("taxes").hidden = !bill.taxes.length;
  byId("more").open = true;
}

function search() {
  const plain = (text) => text.normalize().toLowerCase();
  const terms = plain(byId("search").value).split(/\s+/);
  for (const bill of bills) bill.entry.hidden = !terms.every((term) => plain(bill.words).includes(term));
  for (const section of byId("list").children) section.hidden = !section.querySelector(".entry:not([hidden])");
}

for (const status of new Set(bills.map((bill) => bill.status))) {
  const members = bills.filter((bill) => bill.status === status);
  for (const bill of members) bill.entry = listEntry(bill, () => openBill(bill));
  const heading = element("h3", {}, `${say(status)} · ${members.length}`);
  heading.dataset.status = status;
  byId("list").append(element("section", {}, heading, ...members.map((bill) => bill.entry)));
}
byId("search").oninput = search;
byId("search").onkeydown = ({ key }) => void (key === "Enter" && openBill(hits()[0]));
listenForKeys(viewer.keys((by) => openBill(hits()[hits().indexOf(current) + by])));
viewer.show([], say("no_bills"));
openBill(bills[0]);
