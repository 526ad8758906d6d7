// The mouse on the pages: it takes a word, or marks where a further bill begins.

class Pointer {
  starts = null; // while cutting, the marked places as page and height

  constructor(viewer, onWord) {
    this.viewer = viewer;
    viewer.container.onmousemove = (event) => this.hover(this.placeOf(event));
    viewer.container.onmouseleave = () => this.hover();
    viewer.container.onclick = (event) => {
      const place = this.placeOf(event);
      if (!place || event.detail > 1) return;
      if (this.starts) this.toggleStart(place.page, place.y);
      else if (place.word >= 0) onWord(place, event.shiftKey);
    };
  }

  placeOf({ target, clientX, clientY }) {
    const page = this.viewer.pages.findIndex(({ sheet }) => sheet.contains(target));
    if (page < 0) return undefined;
    const { sheet, size, words } = this.viewer.pages[page];
    const frame = sheet.getBoundingClientRect();
    const x = ((clientX - frame.left) * size[0]) / frame.width;
    const y = Math.max(Math.round(((clientY - frame.top) * size[1]) / frame.height), 0);
    return { page, y, word: words.findIndex(([x0, y0, x1, y1]) => x0 <= x && x <= x1 && y0 <= y && y <= y1) };
  }

  lineAt = (page, y) => ({ page, box: [0, y, this.viewer.pages[page].size[0], y] });

  hover({ page, y, word } = {}) {
    const box = this.viewer.pages[page]?.words[word];
    const spot = this.starts ? page >= 0 && this.lineAt(page, y) : box && { page, box };
    this.viewer.mark("pointer", spot, "ink", "word");
    this.viewer.container.style.cursor = !spot ? "" : this.starts ? "row-resize" : "copy";
  }

  toggleStart(page, y) {
    const isNear = ([onPage, height]) => onPage === page && Math.abs(height - y) < this.viewer.pages[page].textHeight;
    this.setStarts(this.starts.some(isNear) ? this.starts.filter((one) => !isNear(one)) : [...this.starts, [page, y]]);
  }

  setStarts(starts) {
    this.starts?.forEach((start) => this.viewer.mark(`cut ${start}`, null));
    starts?.forEach((start) => this.viewer.mark(`cut ${start}`, this.lineAt(...start), "error", "cut"));
    this.starts = starts;
    byId("cut-how").hidden = !starts;
    this.hover();
  }
}
