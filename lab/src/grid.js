import { element } from "./dom.js";
import { Clipboard } from "./jupyter.js";

const ROW_HEIGHT = 26;
const VISIBLE_ROWS = 12;
const SPARE_ROWS = 4;
const MAX_CELL_CHARS = 500;

/** @type {Record<string, [number, number]>} */
const MOVES = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-VISIBLE_ROWS, 0],
  PageDown: [VISIBLE_ROWS, 0],
  Home: [-Infinity, 0],
  End: [Infinity, 0],
};

/**
 * How a value looks, where null and empty text must differ from any text.
 *
 * @param {Value} value
 */
export function valueNode(value) {
  return value
    ? value
    : element(
        "span",
        { className: value === null ? "kiln-null" : "kiln-empty" },
        value === null ? "null" : "",
      );
}

/** The scrolling part of a table. Only the rows in view are in the DOM. */
export class Grid {
  /**
   * @param {Column[]} columns
   * @param {{sort(column: number): void, filter(): void, open(row: number, column: number): void}} actions
   */
  constructor(columns, actions) {
    this.columns = columns;
    this.actions = actions;
    /** @type {Value[][]} */
    this.rows = [];
    /** @type {Map<number, HTMLTableRowElement>} */
    this.drawn = new Map();
    /** @type {number[]} */
    this.widths = [];
    this.cursor = { row: 0, column: 0 };

    this.headers = columns.map((column, i) => this.header(column, i));
    this.boxes = columns.map((column) => this.filterBox(column));
    this.filters = element(
      "tr",
      { role: "row", hidden: true },
      ...this.boxes.map((box) => element("td", {}, box)),
    );
    this.head = element("thead", {}, element("tr", { role: "row" }, ...this.headers), this.filters);
    this.body = element("tbody");
    this.table = element("table", { role: "grid" }, this.head, this.body);
    this.node = element(
      "div",
      { className: "kiln-grid", tabIndex: 0, ariaLabel: "Table. Arrow keys move, Enter opens a value" },
      this.table,
    );
    this.node.onscroll = () => this.draw();
    this.node.onkeydown = (event) => this.onKey(event);
  }

  /** @param {Value[][]} rows */
  show(rows) {
    if (this.rows.length === 0 && !this.resized) {
      this.widths = this.columns.map((column, i) => {
        const lengths = rows.slice(0, 200).map((row) => row[i]?.length ?? 4);
        return Math.min(
          380,
          34 + 7.5 * Math.max(5, column.name.length, Math.min(18, column.type.length), ...lengths),
        );
      });
      this.applyWidths();
    }
    this.rows = rows;
    this.table.ariaRowCount = String(rows.length + 1);
    this.body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.body.replaceChildren();
    this.drawn.clear();
    this.draw();
  }

  /**
   * @param {number} column
   * @param {number} direction 1, -1, or 0 for none
   */
  markSorted(column, direction) {
    this.headers.forEach((header, i) => {
      header.ariaSort = i !== column || direction === 0 ? "none" : direction > 0 ? "ascending" : "descending";
    });
  }

  draw() {
    const top = Math.min(Math.floor(this.node.scrollTop / ROW_HEIGHT), this.rows.length - VISIBLE_ROWS);
    const [first, end] = [
      Math.max(0, top - SPARE_ROWS),
      Math.min(this.rows.length, Math.max(0, top) + VISIBLE_ROWS + SPARE_ROWS),
    ];
    for (const [index, row] of this.drawn) {
      if (index < first || index >= end) {
        if (row.contains(document.activeElement)) {
          this.node.focus({ preventScroll: true });
        }
        row.remove();
        this.drawn.delete(index);
      }
    }
    // From the last, so that the DOM's order is the table's, for selection and screen readers.
    for (let index = end - 1; index >= first; index--) {
      if (!this.drawn.has(index)) {
        this.drawn.set(index, this.body.insertBefore(this.row(index), this.drawn.get(index + 1) ?? null));
      }
    }
  }

  /** @param {number} index */
  row(index) {
    const cells = this.rows[index].map((value, column) => {
      const shown = value && value.slice(0, MAX_CELL_CHARS).replace(/\r?\n/g, "↵");
      const cell = element(
        "td",
        { role: "gridcell", tabIndex: -1, className: `kiln-${this.columns[column].kind}` },
        valueNode(shown),
      );
      cell.onfocus = () => (this.cursor = { row: index, column });
      cell[this.columns[column].kind === "nested" ? "onclick" : "ondblclick"] = () =>
        this.actions.open(index, column);
      return cell;
    });
    const row = element("tr", { role: "row", ariaRowIndex: String(index + 2) }, ...cells);
    row.style.top = `${index * ROW_HEIGHT}px`;
    return row;
  }

  /**
   * @param {Column} column
   * @param {number} index
   */
  header(column, index) {
    const sort = element("button", {
      title: `${column.name}: ${column.type}`,
      onclick: () => this.actions.sort(index),
    });
    sort.append(element("b", {}, column.name), element("small", {}, column.type));
    sort.onkeydown = (event) => {
      if (event.shiftKey && MOVES[event.key]?.[1]) {
        this.resize(index, this.widths[index] + 20 * MOVES[event.key][1]);
      }
    };
    const handle = element("span", {
      className: "kiln-resize",
      title: "Drag, or press Shift and an arrow on the heading",
    });
    handle.onpointerdown = (down) => {
      const start = this.widths[index] - down.clientX;
      down.preventDefault();
      handle.setPointerCapture(down.pointerId);
      handle.onpointermove = (move) => this.resize(index, start + move.clientX);
      handle.onlostpointercapture = () => (handle.onpointermove = null);
    };
    return element("th", { role: "columnheader", className: `kiln-${column.kind}` }, sort, handle);
  }

  /** @param {Column} column */
  filterBox(column) {
    return element("input", {
      ariaLabel: `Filter ${column.name}`,
      placeholder: { number: "> 0", time: "= 2024-03", text: "contains", nested: "contains" }[column.kind],
      title: "Text to find, a comparison such as >= 5, is null, or is not null",
      oninput: () => this.actions.filter(),
    });
  }

  /**
   * @param {number} column
   * @param {number} width
   */
  resize(column, width) {
    this.resized = true;
    this.widths[column] = Math.max(40, width);
    this.applyWidths();
  }

  applyWidths() {
    this.table.style.setProperty("--kiln-columns", this.widths.map((width) => `${width}px`).join(" "));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (this.head.contains(/** @type {Node} */ (event.target)) || this.rows.length === 0) {
      return;
    }
    const [down, right] = MOVES[event.key] ?? [0, 0];
    const entering = event.target === this.node && Math.abs(down + right) === 1;
    const row = Math.max(0, Math.min(this.rows.length - 1, this.cursor.row + (entering ? 0 : down)));
    const column = Math.max(
      0,
      Math.min(this.columns.length - 1, this.cursor.column + (entering ? 0 : right)),
    );
    if (event.key in MOVES) {
      const top = row * ROW_HEIGHT;
      const view = this.node.clientHeight - this.head.offsetHeight - ROW_HEIGHT;
      this.node.scrollTop = Math.max(top - view, Math.min(top, this.node.scrollTop));
      this.draw();
      this.drawn.get(row)?.cells[column].focus();
    } else if (event.key === "Enter") {
      this.actions.open(row, column);
    } else if (event.key === "c" && (event.ctrlKey || event.metaKey) && getSelection()?.isCollapsed) {
      Clipboard.copyToSystem(this.rows[row][column] ?? "");
    } else {
      return;
    }
    event.preventDefault();
  }
}
