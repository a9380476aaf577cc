import { draw } from "./chart.js";
import { button, element, picker } from "./dom.js";

const KINDS = ["bar", "line", "area", "scatter", "pie", "histogram"];
const AGGREGATES = ["sum", "mean", "median", "min", "max", "count", "distinct"];
const METADATA = "kiln_charts";

/** The chart of a table. Its choice lies in the cell's metadata, which running the cell leaves. */
export class ChartPicker {
  /**
   * @param {Place} place
   * @param {string} mimeType that of tables, which are numbered within their cell
   * @param {HTMLElement} grid what the chart takes the place of
   */
  constructor(place, mimeType, grid) {
    this.place = place;
    this.mimeType = mimeType;
    this.grid = grid;
    /** @type {ChartChoice | undefined} */
    this.choice = undefined;
    /** @type {{data: TableData, rows: Value[][]} | undefined} */
    this.shown = undefined;
    this.toggle = button("Chart", () => this.choose(this.choice ? undefined : this.suggestion()));
    this.controls = element("div", { className: "kiln-tools" });
    this.canvas = element("div");
    this.node = element("div", { hidden: true }, this.controls, this.canvas);
    // When a notebook opens, its outputs are rendered before it is known to the tracker.
    setTimeout(() => {
      const slot = this.slot();
      const saved = slot?.cell.getMetadata(METADATA)?.[slot.number];
      // The cell may show something else by now.
      if (saved && distinctNames(this.shown?.data.columns ?? []).includes(saved.x)) {
        this.choice ??= saved;
      }
      this.redraw();
    });
  }

  /**
   * @param {TableData} data
   * @param {Value[][]} rows
   */
  show(data, rows) {
    this.shown = { data, rows };
    this.redraw();
  }

  slot() {
    const cell = this.place.owner()?.cell.model;
    const outputs = Array.from({ length: cell?.outputs.length ?? 0 }, (_, i) => cell?.outputs.get(i));
    const number = outputs
      .filter((output) => output?.data[this.mimeType])
      .findIndex((output) => output === this.place.model);
    return cell && { cell, number };
  }

  /** @param {ChartChoice | undefined} choice */
  choose(choice) {
    this.choice = choice;
    const slot = this.slot();
    if (slot) {
      const saved = JSON.parse(JSON.stringify({ ...slot.cell.getMetadata(METADATA), [slot.number]: choice }));
      slot.cell.setMetadata(METADATA, Object.keys(saved).length > 0 ? saved : undefined);
    }
    this.redraw();
  }

  /** @returns {ChartChoice} */
  suggestion() {
    const columns = this.shown?.data.columns ?? [];
    const names = distinctNames(columns);
    const x = Math.max(
      0,
      columns.findIndex((column) => column.kind !== "number"),
    );
    const y = columns.findLastIndex((column) => column.kind === "number");
    return {
      kind: columns[x].kind === "time" ? "line" : "bar",
      x: names[x],
      y: names[y < 0 ? x : y],
      series: "",
      aggregate: y < 0 ? "count" : "sum",
    };
  }

  redraw() {
    const { choice, shown } = this;
    this.node.hidden = !choice;
    this.grid.hidden = Boolean(choice);
    this.toggle.textContent = choice ? "Table" : "Chart";
    if (!choice || !shown) {
      return;
    }
    const names = distinctNames(shown.data.columns);
    /** @type {[string, keyof ChartChoice, string[], boolean][]} */
    const settings = [
      ["Kind", "kind", KINDS, true],
      ["X", "x", names, true],
      ["Y", "y", names, choice.kind !== "histogram"],
      ["Series", "series", ["", ...names], choice.kind !== "pie"],
      ["Aggregate", "aggregate", AGGREGATES, !["histogram", "scatter"].includes(choice.kind)],
    ];
    const used = settings.filter(([, , , applies]) => applies);
    const focused = this.controls.contains(document.activeElement)
      ? document.activeElement?.ariaLabel
      : undefined;
    this.controls.replaceChildren(
      ...used.map(([label, key, choices]) =>
        picker(label, [...new Set([...choices, choice[key]])], choice[key], (value) =>
          this.choose({ ...choice, [key]: value }),
        ),
      ),
    );
    [...this.controls.querySelectorAll("select")].find((select) => select.ariaLabel === focused)?.focus();

    const missing = used.find(([, key, choices]) => !choices.includes(choice[key]));
    const problem = missing
      ? `This table has no ${choice[missing[1]]}. Choose another ${missing[0]}.`
      : needsNumbers(choice, shown.data.columns);
    if (problem) {
      this.canvas.replaceChildren(element("p", { className: "kiln-partial" }, problem));
    } else {
      draw(this.place, this.canvas, specOf(choice, shown.data, shown.rows));
    }
  }
}

/** @param {Column[]} columns */
function distinctNames(columns) {
  const names = columns.map((column) => column.name);
  return names.map((name, i) => (name && names.indexOf(name) === i ? name : `${name} (column ${i + 1})`));
}

/**
 * @param {ChartChoice} choice
 * @param {Column[]} columns
 */
function needsNumbers({ kind, x, y, aggregate }, columns) {
  const counts = kind !== "scatter" && ["count", "distinct"].includes(aggregate);
  const name = kind === "histogram" ? x : counts ? undefined : y;
  return name && columns[distinctNames(columns).indexOf(name)].kind !== "number"
    ? `This chart needs numbers, and ${name} has none.`
    : undefined;
}

/**
 * @param {ChartChoice} choice
 * @param {TableData} data
 * @param {Value[][]} rows
 */
function specOf({ kind, x, y, series, aggregate }, { columns, truncated, footer }, rows) {
  const [xAt, yAt, seriesAt] = [x, y, series].map((name) => distinctNames(columns).indexOf(name));
  const scaled = !["bar", "pie"].includes(kind);
  const xType =
    scaled && columns[xAt].kind === "number"
      ? "quantitative"
      : scaled && columns[xAt].kind === "time"
        ? "temporal"
        : "nominal";
  const counts = !["scatter", "histogram"].includes(kind) && ["count", "distinct"].includes(aggregate);
  /** @type {(value: Value) => number | null} */
  const number = (value) => (value === null ? null : Number(value));
  // Times are read as UTC and shown as UTC, so that they look as they do in the table.
  /** @type {(value: Value) => number | null} */
  const time = (value) =>
    value === null ? null : Date.parse(value.length > 10 ? `${value.replace(" ", "T")}Z` : value);
  const values = rows.map((row) => ({
    x:
      xType === "quantitative"
        ? number(row[xAt])
        : xType === "temporal"
          ? time(row[xAt])
          : (row[xAt] ?? "NULL"),
    y: counts ? row[yAt] : number(row[yAt] ?? null),
    series: series ? (row[seriesAt] ?? "NULL") : undefined,
  }));

  const xField = {
    field: "x",
    type: xType,
    title: x,
    ...(xType === "temporal" ? { scale: { type: "utc" } } : {}),
    ...(xType === "nominal" ? { sort: null } : {}),
  };
  // As in SQL, count and distinct leave nulls out.
  const yField = {
    field: "y",
    type: "quantitative",
    aggregate: aggregate === "count" ? "valid" : aggregate,
    title: `${aggregate} of ${y}`,
  };
  const color = series ? { color: { field: "series", type: "nominal", title: series } } : {};
  /** @type {Record<string, object>} */
  const encodings = {
    pie: { theta: yField, color: xField },
    scatter: { x: xField, y: { field: "y", type: "quantitative", title: y }, ...color },
    histogram: { x: { ...xField, bin: { maxbins: 20 } }, y: { aggregate: "count", title: "rows" }, ...color },
    bar: {
      x: xField,
      y: { ...yField, stack: null },
      ...color,
      ...(series ? { xOffset: { field: "series" } } : {}),
    },
  };
  /** @type {Record<string, string>} */
  const marks = { pie: "arc", scatter: "point", histogram: "bar" };
  return {
    ...(truncated
      ? {
          title: {
            text: footer,
            subtitle: "This is not the whole result. chart(data) in Java covers every row.",
            color: "#d9730d",
          },
        }
      : {}),
    width: kind === "pie" ? 260 : 560,
    height: 260,
    data: { values: aggregate === "distinct" && counts ? values.filter((row) => row.y !== null) : values },
    mark: { type: marks[kind] ?? kind, tooltip: true },
    encoding: encodings[kind] ?? { x: xField, y: yField, ...color },
  };
}
