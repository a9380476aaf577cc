import { addressOf, head } from "./dbfs.js";
import { element, messageOf } from "./dom.js";
import { Grid } from "./grid.js";
import { Dialog, showDialog, Widget } from "./jupyter.js";
import { pattern } from "./sql.js";

const TEXT_BYTES = 65_536;

/** @typedef {import("./panel.js").DataPanel} DataPanel */

/** @param {string} name */
export function isData(name) {
  return /\.(csv|tsv|tab|psv|jsonl?|ndjson|xls[xm]?|parquet|orc|avro)(\.(gz|bz2|zst))?$/i.test(name);
}

/**
 * A file's first rows, as read_files gives them.
 *
 * @param {DataPanel} panel
 * @param {string} path
 * @param {Record<string, string>} options
 * @returns {Promise<Preview>}
 */
export function firstRows(panel, path, options = {}) {
  return panel.ask("preview", { path: pattern(path), options });
}

/** @param {Preview} preview */
export function previewNodes({ table, notes }) {
  const grid = new Grid(table.columns, { sort() {}, filter() {}, open() {} });
  grid.show(table.rows);
  const footer = element(
    "div",
    { className: table.truncated ? "kiln-partial" : "kiln-footer" },
    table.footer,
  );
  return [grid.node, footer, ...notes.map((note) => element("div", { className: "kiln-partial" }, note))];
}

/** @param {string} path */
async function textNodes(path) {
  const { text, isCut } = await head(path, TEXT_BYTES);
  const note = text.includes("\0")
    ? "This is not text. To read a spreadsheet, save it as .xlsx or CSV."
    : isCut
      ? "The first 64 kB (truncated)"
      : "";
  return [
    element("pre", {}, text.includes("\0") ? "" : text),
    element("div", { className: "kiln-partial" }, note),
  ];
}

/**
 * Shows a data file as a table, a picture as such, and anything else as text. Tells whether the user wants a table of it.
 *
 * @param {DataPanel} panel
 * @param {Entry} entry
 */
export async function preview(panel, { name, path }) {
  const node = element("div", { className: "kiln-output kiln-preview" }, "Reading…");
  const buttons = [
    ...(isData(name) ? [Dialog.okButton({ label: "Create table…" })] : []),
    Dialog.cancelButton({ label: "Close" }),
  ];
  const closed = showDialog({ title: `dbfs:${path}`, body: new Widget({ node }), buttons });
  fill(node, panel, name, path);
  return (await closed).button.accept;
}

/**
 * @param {HTMLElement} node
 * @param {DataPanel} panel
 * @param {string} name
 * @param {string} path
 */
async function fill(node, panel, name, path) {
  try {
    if (/\.(png|jpe?g|gif)$/i.test(name)) {
      node.replaceChildren(element("img", { src: addressOf(path), alt: name }));
    } else {
      node.replaceChildren(
        ...(isData(name) ? previewNodes(await firstRows(panel, path)) : await textNodes(path)),
      );
    }
  } catch (error) {
    const problem = element("div", { className: "kiln-partial" }, messageOf(error));
    node.replaceChildren(problem, ...(await textNodes(path).catch(() => [])));
  }
}
