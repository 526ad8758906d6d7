// The pages of one bill, with boxes on them. Only this bill's pictures are decoded.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const byId = (id) => document.getElementById(id);
const PAGE = JSON.parse(document.querySelector("script.shared").textContent);
const say = (key, values) => PAGE.texts[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);

// `keys` has names such as "Ctrl enter". A handler that returns false leaves the key to the browser.
function listenForKeys(keys) {
  addEventListener("keydown", (event) => {
    const held = `${event.ctrlKey || event.metaKey ? "Ctrl " : ""}${event.altKey ? "Alt " : ""}`;
    const handler = keys[`${held}${event.key?.toLowerCase()}`];
    if (handler && !event.isComposing && handler(event) !== false) event.preventDefault();
  });
}

class Viewer {
  pages = [];
  boxes = new Map();
  zoom = 1;

  constructor(container) {
    this.container = container;
    container.onscroll = () => this.showPageNumber();
    byId("larger").onclick = () => this.zoomTo(this.zoom * 1.25);
    byId("smaller").onclick = () => this.zoomTo(this.zoom * 0.8);
    byId("back").onclick = () => this.turn(-1);
    byId("forth").onclick = () => this.turn(1);
  }

  // `step` opens another bill. The end of one leads on to the next, but not while the key is held.
  keys(step) {
    const leaf = (by) => ({ repeat }) => void (this.scroll(0, 0.85 * by) || repeat || step(by));
    const nudge = (by) => ({ shiftKey, target }) =>
      !target.matches("select, [list]") && void this.scroll(by * shiftKey, by * !shiftKey);
    return {
      "Ctrl +": byId("larger").onclick,
      "Ctrl =": byId("larger").onclick,
      "Ctrl -": byId("smaller").onclick,
      "Ctrl 0": () => this.zoomTo(1),
      "Ctrl f": () => byId("search").select(),
      "Alt arrowdown": () => step(1),
      "Alt arrowup": () => step(-1),
      arrowdown: nudge(0.15),
      arrowup: nudge(-0.15),
      pagedown: leaf(1),
      pageup: leaf(-1),
    };
  }

  show(pages, note) {
    this.pages = pages;
    this.boxes.clear();
    this.container.replaceChildren(
      note ? element("p", { className: "note" }, note) : "",
      ...pages.map((page, number) => this.sheet(page, number)),
    );
    this.container.scrollTo(0, 0);
    this.showPageNumber();
  }

  sheet(page, number) {
    const [width, height] = page.size;
    page.image ??= element("img", { loading: "lazy", src: page.picture });
    page.image.alt = say("page", { page: number + 1 });
    page.sheet = element("div", { className: "sheet" }, page.image);
    page.sheet.style.aspectRatio = `${width} / ${height}`;
    page.sheet.style.setProperty("--natural", `${Math.max(300, (20 * width) / page.textHeight)}px`);
    return page.sheet;
  }

  showPageNumber() {
    const [at, pages] = [this.at, this.pages.length];
    byId("tools").hidden = !pages;
    byId("pager").hidden = pages < 2;
    byId("page-number").textContent = say("page_of", { page: at + 1, pages });
    byId("back").disabled = at === 0;
    byId("forth").disabled = at === pages - 1;
  }

  place(box, page, [x0, y0, x1, y1]) {
    const [across, down] = page.size.map((side) => (length) => `${(100 * length) / side}%`);
    Object.assign(box.style, {
      left: across(x0), top: down(y0), width: across(x1 - x0), height: down(y1 - y0),
    });
  }

  // A "quiet" box shows only while it is lit, and an "overruled" one is dashed.
  mark(key, spot, colour, style = "") {
    this.boxes.get(key)?.remove();
    this.boxes.delete(key);
    const page = spot && this.pages[spot.page];
    if (!page) return;
    const box = element("div", { className: `box ${style}` });
    box.dataset.key = key;
    box.classList.toggle("lit", key === this.lit);
    box.style.setProperty("--colour", `var(--${colour}, var(--extra))`);
    this.place(box, page, spot.box);
    page.sheet.append(box);
    this.boxes.set(key, box);
  }

  light(key) {
    this.lit = key;
    for (const [each, box] of this.boxes) box.classList.toggle("lit", each === key);
    this.boxes.get(key)?.scrollIntoView({ block: this.isLitInSight ? "nearest" : "center", inline: "nearest" });
  }

  get isLitInSight() {
    const [view, box] = [this.container, this.boxes.get(this.lit)].map((each) => each?.getBoundingClientRect());
    return Boolean(box) && box.bottom > view.top && box.top < view.bottom;
  }

  // Copy a box next to its field, so that the eye need not travel to compare them.
  cutOut(spot, canvas) {
    const page = spot && this.pages[spot.page];
    canvas.hidden = !page;
    const wanted = JSON.stringify(spot);
    if (page && canvas.wanted === wanted && canvas.page === page) return;
    canvas.width = canvas.height = 1;
    Object.assign(canvas, { wanted, page });
    if (!page) return;
    page.image.loading = "eager";
    page.image.decode().then(() => {
      if (canvas.wanted !== wanted || canvas.page !== page) return;
      const scale = page.image.naturalWidth / page.size[0];
      const [x0, y0, x1, y1] = spot.box.map((side) => side * scale);
      canvas.width = Math.min(x1 - x0 + 16, 4000);
      canvas.height = Math.min(y1 - y0 + 4, 4000);
      canvas.getContext("2d").drawImage(page.image, 8 - x0, 2 - y0);
    }, () => {}); // decoding is called off when the next bill is opened first
  }

  // What is in the middle stays there, unless the lit box is in sight.
  zoomTo(zoom) {
    const { container, isLitInSight } = this;
    const across = (container.scrollLeft + container.clientWidth / 2) / container.scrollWidth;
    const down = (container.scrollTop + container.clientHeight / 2) / container.scrollHeight;
    this.zoom = Math.min(Math.max(zoom, 0.3), 5);
    container.style.setProperty("--zoom", this.zoom);
    container.scrollTo(
      across * container.scrollWidth - container.clientWidth / 2,
      down * container.scrollHeight - container.clientHeight / 2,
    );
    if (isLitInSight) this.boxes.get(this.lit).scrollIntoView({ block: "center", inline: "center" });
    this.showPageNumber();
  }

  // Move by shares of the view, and tell whether there was room to.
  scroll(across, down) {
    const { scrollTop, clientWidth, clientHeight } = this.container;
    this.container.scrollBy(across * clientWidth, down * clientHeight);
    return this.container.scrollTop !== scrollTop;
  }

  // The page that fills most of the view. A short last page counts once the end is reached.
  get at() {
    const { scrollTop, scrollHeight, clientHeight } = this.container;
    if (scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 1) return this.pages.length - 1;
    const view = this.container.getBoundingClientRect();
    const seen = this.pages.map(({ sheet }) => {
      const { top, bottom } = sheet.getBoundingClientRect();
      return Math.round(Math.min(bottom, view.bottom) - Math.max(top, view.top));
    });
    return seen.indexOf(Math.max(...seen));
  }

  turn(by) {
    this.pages[this.at + by]?.sheet.scrollIntoView({ block: "start" });
  }
}
