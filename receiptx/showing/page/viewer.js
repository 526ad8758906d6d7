// The pages of one document, with boxes on them. Only this document's pictures are decoded.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const byId = (id) => document.getElementById(id);

class Viewer {
  constructor(container, onWord, onMove) {
    Object.assign(this, { container, onWord, onMove, pages: [], boxes: new Map(), zoom: 1 });
    container.onscroll = onMove;
  }

  show(pages, notes) {
    this.pages = pages;
    this.boxes.clear();
    this.container.replaceChildren(
      ...notes.map((note) => element("p", { className: "note" }, note)),
      ...pages.map((page, number) => this.sheet(page, number)),
    );
    this.container.scrollTo(0, 0);
    this.onMove();
  }

  sheet(page, number) {
    const [width, height] = page.size;
    const pointer = element("div", { className: "box word", hidden: true });
    page.image = element("img", { src: page.picture, alt: `Page ${number + 1}` });
    page.sheet = element("div", { className: "sheet" }, page.image, pointer);
    page.sheet.style.aspectRatio = `${width} / ${height}`;
    page.sheet.style.setProperty("--natural", `${Math.max(300, (20 * width) / page.textHeight)}px`);

    const wordAt = (event) => {
      const frame = page.sheet.getBoundingClientRect();
      const x = ((event.clientX - frame.left) * width) / frame.width;
      const y = ((event.clientY - frame.top) * height) / frame.height;
      return page.words.find(([, x0, y0, x1, y1]) => x0 <= x && x <= x1 && y0 <= y && y <= y1);
    };
    page.sheet.onmousemove = (event) => {
      const word = wordAt(event);
      pointer.hidden = !word;
      page.sheet.style.cursor = word ? "copy" : "";
      if (word) this.place(pointer, page, word.slice(1));
    };
    page.sheet.onmouseleave = () => (pointer.hidden = true);
    page.sheet.onmousedown = (event) => event.preventDefault(); // the field keeps the focus
    page.sheet.onclick = (event) => {
      const word = wordAt(event);
      if (word && event.detail < 2) this.onWord(word[0], { page: number, box: word.slice(1) }, event.shiftKey);
    };
    return page.sheet;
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
    const page = spot?.box && this.pages[spot.page ?? 0];
    if (!page) return;
    const box = element("div", { className: `box ${style}` });
    box.dataset.key = key;
    box.classList.toggle("lit", key === this.lit);
    box.style.setProperty("--colour", `var(--${colour})`);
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
    const page = spot?.box && this.pages[spot.page ?? 0];
    canvas.hidden = !page;
    if (page && canvas.wanted === spot && canvas.page === page) return;
    canvas.width = canvas.height = 1;
    Object.assign(canvas, { wanted: spot, page });
    if (!page) return;
    page.image.decode().then(() => {
      if (canvas.wanted !== spot) return;
      const scale = page.image.naturalWidth / page.size[0];
      const [x0, y0, x1, y1] = spot.box.map((side) => side * scale);
      canvas.width = Math.min(x1 - x0 + 8, 4000);
      canvas.height = Math.min(y1 - y0 + 4, 4000);
      canvas.getContext("2d").drawImage(page.image, 4 - x0, 2 - y0);
    }, () => {}); // decoding is called off when the next document is opened first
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
    this.onMove();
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
