import { ChartPicker } from "./chartPicker.js";
import { button, download, element } from "./dom.js";
import { Grid, valueNode } from "./grid.js";
import { Clipboard, showErrorMessage } from "./jupyter.js";
import { ask } from "./kernel.js";
import { comparator, delimited, matcher } from "./values.js";

export const TABLE = "application/vnd.kiln.table+json";

/** @type {WeakMap<HTMLElement, TableView>} */
const views = new WeakMap();

/** @param {Place} place */
export function renderTable(place) {
  // A stream renders again and again, and the reader's sorting must outlast that.
  const view = views.get(place.node) ?? new TableView(place);
  views.set(place.node, view);
  view.update();
}

class TableView {
  /** @param {Place} place */
  constructor(place) {
    this.place = place;
    this.sorting = { column: 0, direction: 0 };
    /** @type {Map<number, string>} */
    this.filters = new Map();
    /** @type {number[]} The positions of the rows that are shown, in order. */
    this.order = [];

    this.grid = new Grid(this.data.columns, {
      sort: (column) => this.sortBy(column),
      filter: (column, text) => {
        this.filters.set(column, text);
        this.update();
      },
      open: (row, column) => this.open(this.order[row], column),
    });
    this.search = element("input", {
      type: "search",
      placeholder: "Search",
      ariaLabel: "Search the table",
      oninput: () => this.update(),
    });
    this.chart = new ChartPicker(place, TABLE, this.grid.node);
    this.stop = button("Stop", () =>
      ask(place.owner()?.panel, "stop-stream", { id: this.data.stream ?? "" }).catch((error) =>
        showErrorMessage("Not stopped", error),
      ),
    );
    this.detail = element("div", { className: "kiln-detail", hidden: true });
    this.footer = element("div", { className: "kiln-footer", role: "status" });
    const tools = element(
      "div",
      { className: "kiln-tools" },
      this.chart.toggle,
      this.search,
      button("Filter", () => this.toggleFilters()),
      button("Copy", () => Clipboard.copyToSystem(delimited(this.data.columns, this.rows(), "\t"))),
      button("Download CSV", () => this.save()),
      this.stop,
    );
    place.node.replaceChildren(tools, this.grid.node, this.chart.node, this.detail, this.footer);
  }

  get data() {
    return /** @type {TableData} */ (/** @type {unknown} */ (this.place.model.data[TABLE]));
  }

  rows() {
    const { rows } = this.data;
    return this.order.map((index) => rows[index]);
  }

  update() {
    const { columns, rows, truncated, footer, stream } = this.data;
    const sought = this.search.value.toLowerCase();
    const tests = [...this.filters]
      .filter(([, text]) => text.trim())
      .map(([i, text]) => ({ i, passes: matcher(columns[i], text) }));
    this.order = [...rows.keys()].filter(
      (index) =>
        tests.every(({ i, passes }) => passes(rows[index][i])) &&
        (!sought || rows[index].some((value) => value?.toLowerCase().includes(sought))),
    );
    const { column, direction } = this.sorting;
    if (direction !== 0) {
      const compare = comparator(columns[column]);
      this.order.sort((a, b) => direction * compare(rows[a][column], rows[b][column]));
    }
    this.grid.show(this.rows());
    this.grid.markSorted(column, direction);
    this.chart.show(this.data, this.rows());
    this.stop.hidden = !stream;

    const matching =
      sought || tests.length > 0 ? `${this.order.length.toLocaleString("en-US")} matching. ` : "";
    const partial = truncated
      ? ". Sorting, filters, charts, copies and downloads cover only these rows."
      : "";
    this.footer.textContent = matching + footer + partial;
    this.footer.classList.toggle("kiln-partial", truncated);
  }

  /** @param {number} column */
  sortBy(column) {
    const was = this.sorting.column === column ? this.sorting.direction : 0;
    this.sorting = { column, direction: was === 0 ? 1 : was === 1 ? -1 : 0 };
    this.update();
  }

  toggleFilters() {
    const { filters } = this.grid;
    filters.hidden = !filters.hidden;
    // A filter that can't be seen must not hide rows.
    filters.querySelectorAll("input").forEach((box) => (box.value = ""));
    this.filters.clear();
    this.update();
  }

  save() {
    // The mark tells Excel that the text is UTF-8.
    const csv = new Blob(["\ufeff", delimited(this.data.columns, this.rows(), ",")], { type: "text/csv" });
    download(this.data.truncated ? "table-truncated.csv" : "table.csv", csv);
  }

  /**
   * Shows one value in full.
   *
   * @param {number} row
   * @param {number} column
   */
  open(row, column) {
    const { columns, rows, nested } = this.data;
    const json = nested[column]?.[row];
    const close = button("Close", () => {
      this.detail.hidden = true;
      this.grid.node.focus();
    });
    this.detail.replaceChildren(
      close,
      tree(columns[column].name, json ? JSON.parse(json) : rows[row][column], true),
    );
    this.detail.hidden = false;
  }
}

/**
 * @param {string} label
 * @param {unknown} value text, null, or an array or object of such
 * @param {boolean} open
 * @returns {HTMLElement}
 */
function tree(label, value, open = false) {
  if (value === null || typeof value !== "object") {
    return element("div", {}, element("b", {}, `${label}: `), valueNode(/** @type {Value} */ (value)));
  }
  const parts = Object.entries(value);
  const count = Array.isArray(value) ? ` [${parts.length}]` : "";
  const branch = element("details", { open }, element("summary", {}, element("b", {}, label), count));
  const fill = () => {
    if (branch.open && branch.childElementCount === 1) {
      parts.forEach(([name, part]) => branch.append(tree(name, part)));
    }
  };
  branch.ontoggle = fill;
  fill();
  return branch;
}
