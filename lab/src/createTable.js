import { coalesced, element, messageOf, picker } from "./dom.js";
import { Dialog, showDialog, Widget } from "./jupyter.js";
import { firstRows, previewNodes } from "./preview.js";
import { identifier, pattern, quoted, readFiles } from "./sql.js";

const TYPES = ["string", "int", "bigint", "double", "decimal(18,2)", "boolean", "date", "timestamp"];
const RESCUED = "_rescued_data";

/** For each option, its label, the formats that have it, and what to suggest. */
const OPTIONS = {
  sep: { label: "Separator", formats: /csv/, hints: [",", ";", "\\t", "|"] },
  encoding: {
    label: "Encoding",
    formats: /csv|json|text/,
    hints: ["UTF-8", "windows-1252", "UTF-16LE", "Shift_JIS"],
  },
  range: { label: "Range", formats: /excel/, hints: ["B3", "A1:F100"] },
  skipRows: { label: "Rows to skip", formats: /csv|excel/, hints: [] },
  decimalSeparator: { label: "Decimal mark", formats: /csv/, hints: [".", ","] },
  dateFormat: {
    label: "Date format",
    formats: /csv|excel/,
    hints: ["d/M/yyyy", "M/d/yyyy", "d/M/yy", "M/d/yy"],
  },
  nullValue: { label: "Null value", formats: /csv|excel/, hints: ["NA", "N/A", "NULL", "-"] },
};

/** @typedef {import("./panel.js").DataPanel} DataPanel */

/**
 * Lets the user correct how a file is read, and then runs a new cell that makes the table.
 *
 * @param {DataPanel} panel
 * @param {Entry} entry
 */
export async function createTable(panel, entry) {
  const form = new TableForm(panel, entry);
  const buttons = [Dialog.cancelButton(), Dialog.okButton({ label: "Create table" })];
  const dialog = new Dialog({
    title: `Create a table from ${entry.name}`,
    body: new Widget({ node: form.node }),
    buttons,
    focusNodeSelector: "input",
  });
  dialog.addClass("kiln-dialog");
  // Enter in a field applies that field. The dialog would take it for its button, and end.
  const resolve = dialog.resolve.bind(dialog);
  dialog.resolve = (index) => {
    if (index === 0) {
      resolve(index);
    } else if (index === undefined || document.activeElement instanceof HTMLInputElement) {
      /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
    } else {
      form.isComplete().then((complete) => complete && resolve(index));
    }
  };
  if (!(await dialog.launch()).button.accept) {
    return;
  }
  const replace = [Dialog.cancelButton(), Dialog.warnButton({ label: "Replace" })];
  if (
    !(await panel.ask("has-table", { name: form.tableName() })) ||
    (await showDialog({ title: "Replace the table?", body: `${form.name.value} exists.`, buttons: replace }))
      .button.accept
  ) {
    await panel.insertCell(form.source(), true);
  }
}

class TableForm {
  /**
   * @param {DataPanel} panel
   * @param {Entry} entry
   */
  constructor(panel, entry) {
    this.panel = panel;
    this.path = entry.path;
    /** @type {Record<string, string>} What the user has set. */
    this.options = /\.txt$/i.test(entry.name) ? { format: "csv" } : {};
    /** @type {Map<string, string>} New names, by the file's. */
    this.names = new Map();
    /** @type {Map<string, string>} */
    this.types = new Map();
    /** @type {Column[] | undefined} Undefined while the file can't be read. */
    this.columns = undefined;
    this.format = "";
    this.isSample = false;
    this.fieldsShown = "";

    const stem = entry.name
      .replace(/(\.[a-z]\w{1,6})+$/i, "")
      .normalize("NFKD")
      .replace(/\p{M}/gu, "");
    const value =
      stem
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, "_")
        .replace(/^_|_$/g, "") || "data";
    this.name = element("input", {
      value,
      required: true,
      pattern: "\\w+(\\.\\w+)?",
      title: "Letters, digits and _, perhaps after a database and a point",
    });
    this.settings = element("div", { className: "kiln-tools" });
    this.fields = element("div", { className: "kiln-fields" });
    this.rows = element("div", { className: "kiln-preview" });
    this.status = element("div", { className: "kiln-partial", role: "status" });
    const top = element("div", { className: "kiln-tools" }, element("label", {}, "Table name", this.name));
    this.node = element(
      "div",
      { className: "kiln-output" },
      top,
      this.settings,
      this.status,
      this.fields,
      this.rows,
    );
    this.reload = coalesced(() => (this.loading = this.load()));
    this.showOptions(
      /\.xls[xm]?$/i.test(entry.name) ? "excel" : /\.(jsonl?|ndjson)\b/i.test(entry.name) ? "json" : "csv",
    );
    this.reload();
  }

  /** @param {string} format */
  showOptions(format) {
    if (format === this.format) {
      return;
    }
    this.format = format;
    const boxes = Object.entries(OPTIONS)
      .filter(([, { formats }]) => formats.test(format))
      .map(([name, { label, hints }]) => {
        const choices = element(
          "datalist",
          { id: `kiln-${name}` },
          ...hints.map((value) => element("option", { value })),
        );
        const box = element("input", {
          placeholder: name === "encoding" ? "UTF-8" : "auto",
          size: 9,
          value: this.options[name] ?? "",
          onchange: () => this.set(name, box.value),
        });
        box.setAttribute("list", choices.id);
        return element("label", {}, label, box, choices);
      });
    /** @type {Record<string, string>} */
    const headers = { auto: "", "first row": "true", none: "false" };
    const header = picker("Header", Object.keys(headers), "auto", (choice) =>
      this.set("header", headers[choice]),
    );
    this.settings.replaceChildren(...(/csv|excel/.test(format) ? [header] : []), ...boxes);
    if (format === "excel") {
      this.panel.ask("sheets", { path: pattern(this.path) }).then(
        (sheets) =>
          this.settings.prepend(
            picker("Sheet", ["(first)", ...sheets], "", (sheet) =>
              this.set("sheet", sheets.includes(sheet) ? sheet : ""),
            ),
          ),
        (error) => (this.status.textContent = messageOf(error)),
      );
    }
  }

  /**
   * @param {string} name
   * @param {string} value
   */
  set(name, value) {
    this.options = Object.fromEntries(
      Object.entries({ ...this.options, [name]: value }).filter(([, given]) => given),
    );
    // These options change which columns there are.
    if (/sep|encoding|header|sheet|range|skipRows/.test(name)) {
      this.names.clear();
      this.types.clear();
    }
    this.reload();
  }

  /** @returns {Record<string, string>} */
  allOptions() {
    const hints = [...this.types].map(([name, type]) => `${quoted(name)} ${type}`).join(", ");
    return hints ? { ...this.options, schemaHints: hints } : this.options;
  }

  async load() {
    this.status.textContent = "Reading…";
    try {
      const preview = await firstRows(this.panel, this.path, this.allOptions());
      const { columns, rows, truncated } = preview.table;
      const rescued = columns.findIndex((column) => column.name === RESCUED);
      const misfits = this.types.size > 0 ? rows.filter((row) => row[rescued]).length : 0;
      this.status.textContent =
        misfits > 0
          ? `In ${misfits} of these rows a value doesn't fit its type, and is kept in ${RESCUED}.`
          : "";
      const widening =
        truncated && /csv|excel|json/.test(preview.format)
          ? ["The table gets all rows, and a wider type where a later value needs one."]
          : [];
      this.rows.replaceChildren(...previewNodes({ ...preview, notes: [...preview.notes, ...widening] }));
      this.showOptions(preview.format);
      this.showFields(columns, !/delta|iceberg/.test(preview.format));
      this.columns = columns;
      this.isSample = truncated || preview.notes.length > 0;
    } catch (error) {
      this.columns = undefined;
      this.rows.replaceChildren();
      this.status.textContent = messageOf(error);
    }
  }

  /**
   * Leaves the fields that are there already, as the user may be typing in one.
   *
   * @param {Column[]} columns
   * @param {boolean} canRetype
   */
  showFields(columns, canRetype) {
    const own = columns.filter((column) => column.name !== RESCUED);
    const state = JSON.stringify([this.options, own.map((column) => column.name)]);
    if (state === this.fieldsShown) {
      return;
    }
    this.fieldsShown = state;
    this.fields.replaceChildren(
      ...own.map(({ name, type }) => {
        const box = element("input", {
          value: this.names.get(name) ?? name,
          required: true,
          ariaLabel: `Name of ${name}`,
          oninput: () => this.names.set(name, box.value.trim()),
        });
        const select = element(
          "select",
          { ariaLabel: `Type of ${name}`, disabled: !canRetype },
          ...[...new Set([type, ...TYPES])].map((each) => element("option", {}, each)),
        );
        select.onchange = () => {
          this.types.set(name, select.value);
          this.reload();
        };
        return element("div", {}, box, select);
      }),
    );
  }

  /** Says what is wrong, if anything. */
  async isComplete() {
    for (let awaited; awaited !== this.loading; await new Promise((later) => setTimeout(later))) {
      await (awaited = this.loading);
    }
    const names = this.columns?.map(({ name }) => (this.names.get(name) ?? name).toLowerCase()) ?? [];
    const twice = names.find((name, i) => names.indexOf(name) < i);
    if (twice !== undefined) {
      this.status.textContent = `Two columns are named ${twice}.`;
    }
    return (
      names.length > 0 &&
      twice === undefined &&
      [...this.node.querySelectorAll("input")].every((box) => box.reportValidity())
    );
  }

  tableName() {
    return this.name.value
      .split(".")
      .map((part) => (/^[a-z_]/i.test(part) ? part : quoted(part)))
      .join(".");
  }

  source() {
    const columns = (this.columns ?? []).map(({ name }) => {
      const next = this.names.get(name) ?? name;
      return next === name ? identifier(name) : `${identifier(name)} AS ${identifier(next)}`;
    });
    // Columns that only later rows or files have.
    if (this.isSample) {
      columns.push(`* EXCEPT (${this.columns?.map(({ name }) => identifier(name)).join(", ")})`);
    }
    const renames = [...this.names].some(([name, next]) => name !== next);
    return [
      `%sql CREATE OR REPLACE TABLE ${this.tableName()} USING delta AS`,
      renames ? `SELECT\n  ${columns.join(",\n  ")}` : "SELECT *",
      `FROM ${readFiles(this.path, this.allOptions())};`,
      `SELECT * FROM ${this.tableName()}`,
    ].join("\n");
  }
}
