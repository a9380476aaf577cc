import { draw } from "./chart.js";
import { button, coalesced, element, messageOf, picker } from "./dom.js";

const KINDS = ["bar", "stacked bar", "line", "area", "scatter", "pie", "histogram", "box", "heat map"];
const AGGREGATES = ["sum", "mean", "median", "min", "max", "count", "distinct"];
const CHOICES = "kiln_charts";
const DRAWN = "kiln_chart";

/**
 * The chart of a table, which the kernel aggregates. Its choice lies in the cell's metadata, which
 * running the cell leaves. The aggregate lies in the output's, and goes with it.
 */
export class ChartPicker {
  /**
   * @param {import("./table.js").TableView} table
   * @param {string} mimeType that of tables, which are numbered within their cell
   */
  constructor(table, mimeType) {
    this.table = table;
    this.mimeType = mimeType;
    /** @type {ChartChoice | undefined} */
    this.choice = undefined;
    this.toggle = button("Chart", () => this.choose(this.choice ? undefined : this.suggestion()));
    this.controls = element("div", { className: "kiln-tools" });
    this.canvas = element("div");
    this.node = element("div", { hidden: true }, this.controls, this.canvas);
    this.refresh = coalesced(() => this.fetch());
    // When a notebook opens, its outputs are rendered before it is known to the tracker.
    setTimeout(() => this.restore());
  }

  restore() {
    const slot = this.slot();
    /** @type {ChartChoice | undefined} */
    const saved = slot?.cell.getMetadata(CHOICES)?.[slot.number];
    const names = distinctNames(this.table.data.columns);
    const filters = Object.entries(saved?.filters ?? {});
    // The cell may show something else by now.
    if (
      saved &&
      !this.choice &&
      [saved.x, ...filters.map(([name]) => name)].every((name) => names.includes(name))
    ) {
      this.choice = saved;
      filters.forEach(([name, text]) => (this.table.grid.boxes[names.indexOf(name)].value = text));
      this.table.grid.filters.hidden &&= filters.length === 0;
      this.table.search.value = saved.search ?? "";
      this.table.update();
    }
  }

  slot() {
    const cell = this.table.place.owner()?.cell.model;
    const outputs = Array.from({ length: cell?.outputs.length ?? 0 }, (_, i) => cell?.outputs.get(i));
    const number = outputs
      .filter((output) => output?.data[this.mimeType])
      .findIndex((output) => output === this.table.place.model);
    return cell && { cell, number };
  }

  /** @param {ChartChoice | undefined} choice */
  choose(choice) {
    this.choice = choice;
    this.table.update();
    this.keep();
  }

  keep() {
    const slot = this.slot();
    if (slot) {
      const saved = JSON.parse(
        JSON.stringify({ ...slot.cell.getMetadata(CHOICES), [slot.number]: this.choice }),
      );
      slot.cell.setMetadata(CHOICES, Object.keys(saved).length > 0 ? saved : undefined);
    }
  }

  /** @returns {ChartChoice} */
  suggestion() {
    const { columns } = this.table.data;
    const names = distinctNames(columns);
    const x = Math.max(
      0,
      columns.findIndex((column) => column.kind !== "number"),
    );
    const y = columns.findLastIndex(({ kind, name }) => kind === "number" && !/^year$|_id$/i.test(name));
    return {
      kind: columns[x].kind === "time" ? "line" : "bar",
      x: names[x],
      y: names[y < 0 ? x : y],
      series: "",
      aggregate: y < 0 ? "count" : "sum",
    };
  }

  /** @param {ChartChoice} choice */
  settings({ kind }) {
    const names = distinctNames(this.table.data.columns);
    const isMap = kind === "heat map";
    /** @type {[string, "kind" | "x" | "y" | "series" | "aggregate", string[], boolean][]} */
    const all = [
      ["Kind", "kind", KINDS, true],
      ["X", "x", names, true],
      ["Rows", "series", names, isMap],
      [isMap ? "Value" : "Y", "y", names, kind !== "histogram"],
      ["Series", "series", ["", ...names], !["pie", "box", "heat map"].includes(kind)],
      ["Aggregate", "aggregate", AGGREGATES, !["histogram", "scatter", "box"].includes(kind)],
    ];
    return all.filter(([, , , applies]) => applies);
  }

  redraw() {
    const { grid, search, data } = this.table;
    this.node.hidden = !this.choice;
    // The filters stay in sight.
    grid.node.hidden = Boolean(this.choice) && grid.filters.hidden;
    grid.body.hidden = Boolean(this.choice);
    // It counts only the rows in the table.
    this.table.footer.hidden = Boolean(this.choice) && !data.stream;
    this.toggle.textContent = this.choice ? "Table" : "Chart";
    if (!this.choice) {
      return;
    }
    const names = distinctNames(data.columns);
    const typed = this.table.filters().map(({ column }) => [names[column], grid.boxes[column].value]);
    const choice = {
      ...this.choice,
      filters: typed.length > 0 ? Object.fromEntries(typed) : undefined,
      search: search.value || undefined,
    };
    this.choice = choice;
    this.keep();
    if (keyOf(choice) !== this.controlsFor) {
      this.controlsFor = keyOf(choice);
      const focused = this.controls.contains(document.activeElement)
        ? document.activeElement?.ariaLabel
        : undefined;
      this.controls.replaceChildren(
        ...this.settings(choice).map(([label, key, choices]) =>
          picker(label, [...new Set([...choices, choice[key]])], choice[key], (value) =>
            this.choose({
              ...choice,
              ...(key === "kind" && choice.kind === "heat map" ? { series: "" } : {}),
              [key]: value,
            }),
          ),
        ),
      );
      [...this.controls.querySelectorAll("select")].find((select) => select.ariaLabel === focused)?.focus();
    }
    if (!this.isCurrent(this.shown)) {
      // Of a stream, the chart of a moment ago may stay meanwhile.
      if (this.shown?.key !== keyOf(choice)) {
        this.say("Aggregating all rows…", "kiln-note");
        this.shown = undefined;
      }
      this.refresh();
    }
  }

  /** @param {{key: string, rows: Value[][]} | undefined} chart */
  isCurrent(chart) {
    return this.choice && chart?.key === keyOf(this.choice) && chart.rows === this.table.data.rows;
  }

  async fetch() {
    const { choice, table } = this;
    if (!choice || this.isCurrent(this.shown)) {
      return;
    }
    const { model } = table.place;
    const chart = { key: keyOf(choice), rows: table.data.rows };
    const saved = /** @type {any} */ (model.metadata[DRAWN]);
    // A spec can load any address, so only a trusted notebook's is drawn.
    const isSaved = model.trusted && saved?.choice === chart.key && !table.data.stream;
    try {
      const spec = isSaved ? saved.spec : await table.ask("chart", this.request(choice));
      if (this.choice && chart.key === keyOf(this.choice)) {
        draw(table.place, this.canvas, spec);
        this.shown = chart;
      }
      if (!isSaved && this.isCurrent(chart) && !table.data.stream) {
        model.setData({ metadata: { ...model.metadata, [DRAWN]: { choice: chart.key, spec } } });
      }
    } catch (error) {
      if (this.choice && chart.key === keyOf(this.choice)) {
        this.say(messageOf(error), "kiln-partial");
        this.shown = undefined;
      }
    }
  }

  /** @param {ChartChoice} choice */
  request(choice) {
    const { columns } = this.table.data;
    const settings = this.settings(choice);
    const missing = settings.find(([, key, choices]) => !choices.includes(choice[key]));
    const problem = missing
      ? `${choice[missing[1]] && `This table has no ${choice[missing[1]]}. `}Choose a column for ${missing[0]}.`
      : needsNumbers(choice, columns);
    if (problem) {
      throw new Error(problem);
    }
    const roles = settings
      .map(([, key]) => key)
      .filter((key) => !["kind", "aggregate"].includes(key) && choice[key]);
    const { positions, ...rows } = this.table.rowsForKernel(
      roles.map((role) => distinctNames(columns).indexOf(choice[role])),
      true,
    );
    const used = roles.map((role, i) => [role, { column: positions[i], title: choice[role] }]);
    return {
      ...rows,
      choice: { kind: choice.kind, aggregate: choice.aggregate, ...Object.fromEntries(used) },
    };
  }

  /**
   * @param {string} text
   * @param {string} className
   */
  say(text, className) {
    this.canvas.replaceChildren(element("p", { className }, text));
  }
}

/**
 * Saving a notebook sorts the keys of its objects.
 *
 * @param {ChartChoice} choice
 */
function keyOf({ kind, x, y, series, aggregate, filters, search }) {
  return JSON.stringify([kind, x, y, series, aggregate, Object.entries(filters ?? {}).sort(), search]);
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
  const counts = !["scatter", "box"].includes(kind) && ["count", "distinct"].includes(aggregate);
  const name = kind === "histogram" ? x : counts ? undefined : y;
  return name && columns[distinctNames(columns).indexOf(name)].kind !== "number"
    ? `This chart needs numbers, and ${name} has none.`
    : undefined;
}
