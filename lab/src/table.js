import { ChartPicker } from "./chartPicker.js";
import { downloadFile } from "./dbfs.js";
import { button, coalesced, download, element, menu, messageOf } from "./dom.js";
import { matcher, parseFilter } from "./filters.js";
import { Grid, valueNode } from "./grid.js";
import { Clipboard, showErrorMessage } from "./jupyter.js";
import { ask, awaitKernel } from "./kernel.js";
import { comparator, delimited } from "./values.js";

export const TABLE = "application/vnd.kiln.table+json";

/** Well under the 10 MB that Jupyter allows a message. */
const MAX_SENT_CHARS = 3_000_000;

/** @type {WeakMap<HTMLElement, TableView>} */
const views = new WeakMap();

/** @param {Place} place */
export function renderTable(place) {
  // A stream renders again and again, and the reader's sorting must outlast that.
  const view = views.get(place.node) ?? new TableView(place);
  views.set(place.node, view);
  view.read();
}

/** @param {MimeModel} model */
function dataOf(model) {
  return /** @type {TableData} */ (/** @type {unknown} */ (model.data[TABLE]));
}

export class TableView {
  /** @param {Place} place */
  constructor(place) {
    this.place = place;
    /** @type {MimeModel | undefined} */
    this.model = undefined;
    this.data = dataOf(place.model);
    /** @type {{key: string, data: TableData} | undefined} The first matching rows of all, where the table is cut. */
    this.found = undefined;
    this.findInAll = coalesced(() => this.askForRows());
    this.sorting = { column: 0, direction: 0 };

    /** @type {number[]} The positions of the rows that are shown, in order. */
    this.order = [];

    this.grid = new Grid(this.data.columns, {
      sort: (column) => this.sortBy(column),
      filter: () => this.update(),
      open: (row, column) => this.open(this.order[row], column),
    });
    this.search = element("input", {
      type: "search",
      placeholder: "Search",
      ariaLabel: "Search the table",
      oninput: () => this.update(),
    });
    this.chart = new ChartPicker(this, TABLE);
    this.stop = button("Stop", () =>
      this.ask("stop-stream", { id: this.data.stream }).catch((error) =>
        showErrorMessage("Not stopped", error),
      ),
    );
    this.progress = element("span", { className: "kiln-note" });
    this.detail = element("div", { className: "kiln-detail", hidden: true });
    this.footer = element("div", { className: "kiln-footer", role: "status" });
    const tools = element(
      "div",
      { className: "kiln-tools" },
      this.chart.toggle,
      this.search,
      button("Filter", () => this.toggleFilters()),
      button("Copy", () => Clipboard.copyToSystem(delimited(this.data.columns, this.exported(), "\t"))),
      button("Download CSV", () => this.saveAll("csv")),
      menu("Download as", {
        Excel: () => this.saveAll("xlsx"),
        Parquet: () => this.saveAll("parquet"),
        "CSV of the rows shown": () => this.saveShown(),
      }),
      this.stop,
      this.progress,
    );
    place.node.replaceChildren(tools, this.grid.node, this.chart.node, this.detail, this.footer);
  }

  /** Saving a chart renders the same model again. */
  read() {
    if (this.model !== this.place.model) {
      this.model = this.place.model;
      this.data = dataOf(this.model);
      this.update();
    }
  }

  /** Tells one way of filtering and sorting this result from another. */
  viewKey() {
    return JSON.stringify([this.data.result, this.filters(), this.search.value, this.sorting]);
  }

  /** The rows that the grid chooses from. */
  get source() {
    return this.found?.key === this.viewKey() ? this.found.data : this.data;
  }

  /** With no kernel to ask, the rows that are here must do, and the footer says so. */
  async askForRows() {
    const key = this.viewKey();
    try {
      this.found = {
        key,
        data: await this.ask("rows", { ...this.rowsForKernel([], false), sorting: this.sorting }),
      };
    } catch {
      this.found = { key, data: this.data };
    }
    this.update();
  }

  rows() {
    const { rows } = this.source;
    return this.order.map((index) => rows[index]);
  }

  /** The same, with nested values as JSON. */
  exported() {
    const { rows, nested } = this.source;
    return this.order.map((index) =>
      rows[index].map((value, column) => (value === null ? null : (nested[column]?.[index] ?? value))),
    );
  }

  /**
   * @param {string} action
   * @param {object} details
   */
  async ask(action, details) {
    return ask(await awaitKernel(this.place.owner()?.panel), action, details);
  }

  /** The filters that are typed in, each with its meaning if it has one. */
  filters() {
    return this.grid.boxes.flatMap(({ value }, column) =>
      value.trim() ? [{ column, filter: parseFilter(this.data.columns[column], value) }] : [],
    );
  }

  /**
   * Tells the kernel which rows a chart or download is of: the result's, as filtered here.
   *
   * @param {number[]} positions the columns that are needed
   * @param {boolean} preferShown whether to send the rows of a whole table, and not run its query again
   */
  rowsForKernel(positions, preferShown) {
    const { columns, truncated, result } = this.data;
    if (this.filters().some(({ filter }) => !filter)) {
      throw new Error("Correct the marked filter first.");
    }
    const sent = {
      columns: positions.map((i) => columns[i]),
      rows: truncated ? [] : this.exported().map((row) => positions.map((i) => row[i])),
    };
    const json = JSON.stringify(sent);
    const canSend = !truncated && json.length < MAX_SENT_CHARS && !(result && json.includes("[REDACTED]"));
    if (canSend && (preferShown || !result)) {
      return { ...sent, positions: positions.map((_, i) => i) };
    }
    if (!result) {
      throw new Error(
        "Only part of this table is here. Run the cell again, with a Dataset: toDS(values) makes one.",
      );
    }
    const filters = this.filters().map(({ column, filter }) => ({ column, ...filter }));
    return { result, filters, search: this.search.value, positions, ...(canSend ? sent : {}) };
  }

  update() {
    const { columns, stream } = this.data;
    const { rows, truncated, footer } = this.source;
    const sought = this.search.value.toLowerCase();
    const filters = this.filters();
    const unclear = filters.filter(({ filter }) => !filter).map(({ column }) => column);
    this.grid.boxes.forEach((box, i) => (box.ariaInvalid = String(unclear.includes(i))));
    const tests = filters.flatMap(({ column, filter }) =>
      filter ? [{ i: column, passes: matcher(columns[column], filter) }] : [],
    );
    this.order = [...rows.keys()].filter(
      (index) =>
        tests.every(({ i, passes }) => passes(rows[index][i])) &&
        (!sought || rows[index].some((value) => value?.toLowerCase().includes(sought))),
    );
    const { column, direction } = this.sorting;
    const isOfAll = this.source !== this.data;
    const narrows = Boolean(sought) || tests.length > 0;
    const asks =
      truncated &&
      this.data.result &&
      (narrows || direction !== 0) &&
      this.found?.key !== this.viewKey() &&
      !this.chart.choice;
    if (asks) {
      this.findInAll();
    }
    if (direction !== 0 && !isOfAll) {
      const compare = comparator(columns[column]);
      this.order.sort((a, b) => direction * compare(rows[a][column], rows[b][column]));
    }
    this.grid.show(this.rows());
    this.grid.markSorted(column, direction);
    this.chart.redraw();
    this.stop.hidden = !stream;

    const count = this.order.length.toLocaleString("en-US");
    const matching = !narrows
      ? ""
      : isOfAll
        ? "Matching, of all rows: "
        : `${count} matching${truncated ? " here" : ""}. `;
    const partial = asks
      ? ". Looking through all rows…"
      : truncated
        ? ". Charts and downloads cover all rows."
        : "";
    const ignored = unclear
      .map((i) => `The filter of ${columns[i].name} is not understood, and not applied. `)
      .join("");
    this.footer.textContent = ignored + matching + footer + partial;
    this.footer.classList.toggle("kiln-partial", truncated || unclear.length > 0);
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
    this.grid.boxes.forEach((box) => (box.value = ""));
    this.update();
  }

  saveShown() {
    // The mark tells Excel that the text is UTF-8.
    const csv = new Blob(["\ufeff", delimited(this.data.columns, this.exported(), ",")], {
      type: "text/csv",
    });
    download(this.source.truncated ? "table-truncated.csv" : "table.csv", csv);
  }

  /** @param {string} format */
  async saveAll(format) {
    if (format === "csv" && !this.data.truncated) {
      this.saveShown();
      return;
    }
    this.progress.textContent = "Writing all rows…";
    try {
      const rows = this.rowsForKernel([...this.data.columns.keys()], false);
      await downloadFile(
        await this.ask("download", { ...rows, sorting: this.sorting, format }),
        `table.${format}`,
      );
    } catch (error) {
      showErrorMessage("Not downloaded", messageOf(error));
    }
    this.progress.textContent = "";
  }

  /**
   * Shows one value in full.
   *
   * @param {number} row
   * @param {number} column
   */
  open(row, column) {
    const { columns } = this.data;
    const { rows, nested } = this.source;
    const json = nested[column]?.[row];
    const close = button("Close", () => {
      this.detail.hidden = true;
      this.grid.node.focus();
    });
    this.detail.replaceChildren(
      close,
      tree(columns[column].name, json ? JSON.parse(withQuotedLeaves(json)) : rows[row][column], true),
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

/**
 * So that parsing loses no digit.
 *
 * @param {string} json
 */
function withQuotedLeaves(json) {
  return json.replace(/"(?:[^"\\]+|\\.)*"|(-?\d[^,\]}]*|true|false)/g, (all, leaf) =>
    leaf ? `"${leaf}"` : all,
  );
}
