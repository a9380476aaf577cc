import { button, download, element } from "./dom.js";
import { Dialog, NotebookActions, showDialog, Widget } from "./jupyter.js";

/** Well under the 10 MB that Jupyter allows a message. */
const CHUNK_BYTES = 2 << 20;

/** A download is gathered in the browser's memory. */
const MAX_DOWNLOAD_BYTES = 1e9;

/** @type {Record<string, string>} */
const IMAGES = { png: "image/png", jpg: "image/jpeg", jpeg: "image/jpeg", gif: "image/gif" };

/** @typedef {{path: string, name: string, size: number}} Entry */
/** @typedef {import("./panel.js").DataPanel} DataPanel */

/** Browses DBFS. */
export class FileList {
  /** @param {DataPanel} panel */
  constructor(panel) {
    this.panel = panel;
    this.folder = "dbfs:/";
    this.crumbs = element("div", { className: "kiln-crumbs" });
    this.list = element("ul", { ariaLabel: "Files" });
    const chooser = element("input", { type: "file", multiple: true, hidden: true });
    chooser.onchange = () => this.upload([...(chooser.files ?? [])]).finally(() => (chooser.value = ""));
    const title = element(
      "h2",
      {},
      "DBFS",
      button("Upload", () => chooser.click()),
    );
    this.node = element("section", { className: "kiln-files" }, title, chooser, this.crumbs, this.list);
    this.node.ondragover = (event) => event.preventDefault();
    this.node.ondrop = (event) => {
      event.preventDefault();
      this.upload([...(event.dataTransfer?.files ?? [])]);
    };
  }

  async load(folder = this.folder) {
    /** @type {{entries: Entry[], more: number}} */
    const { entries, more } = await this.panel.ask("list", { path: folder });
    this.folder = folder;
    const names = folder.split("/").slice(0, -1);
    this.crumbs.replaceChildren(
      ...names.map((name, i) =>
        this.panel.action(`${name}/`, () => this.load(names.slice(0, i + 1).join("/") + "/")),
      ),
    );
    this.list.replaceChildren(...entries.map((entry) => this.item(entry)));
    if (entries.length === 0 || more > 0) {
      this.list.append(
        element("li", { className: "kiln-note" }, more > 0 ? `and ${more} more` : "Empty. Drop files here."),
      );
    }
  }

  /** @param {Entry} entry */
  item(entry) {
    const isFolder = entry.name.endsWith("/");
    const { panel } = this;
    return element(
      "li",
      {},
      panel.action(entry.name, () => (isFolder ? this.load(entry.path) : this.preview(entry))),
      element("small", {}, isFolder ? "" : sizeText(entry.size)),
      panel.action("+", () => this.insert(entry), `Insert code that reads ${entry.name}`),
      isFolder
        ? ""
        : panel.action(
            "↓",
            async () => download(entry.name, await this.read(entry)),
            `Download ${entry.name}`,
          ),
    );
  }

  /** @param {Entry} entry */
  async preview(entry) {
    const type = IMAGES[entry.name.split(".").at(-1)?.toLowerCase() ?? ""];
    const src = type && URL.createObjectURL(new Blob([await this.read(entry)], { type }));
    const node = src
      ? element("img", { src, alt: entry.name })
      : element("pre", {}, await this.panel.ask("head", { path: entry.path }));
    const body = new Widget({ node: element("div", { className: "kiln-preview" }, node) });
    showDialog({ title: entry.path, body, buttons: [Dialog.okButton({ label: "Close" })] }).finally(
      () => src && URL.revokeObjectURL(src),
    );
  }

  /** @param {Entry} entry */
  async insert(entry) {
    insertCell(this.panel.tracker, await this.panel.ask("reading-code", { path: entry.path }));
  }

  /** @param {Entry} entry */
  async read({ path, name, size }) {
    if (size > MAX_DOWNLOAD_BYTES) {
      throw new Error("Over 1 GB is too much for the browser. Use kiln fs cp.");
    }
    const chunks = [];
    for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
      const base64 = await this.panel.ask(
        "read",
        { path, offset, length: CHUNK_BYTES },
        `Reading ${name}: ${sizeText(offset)}`,
      );
      chunks.push(await (await fetch(`data:;base64,${base64}`)).blob());
    }
    return new Blob(chunks);
  }

  /** @param {File[]} files */
  upload(files) {
    const { folder } = this;
    return this.panel.attempt(async () => {
      for (const file of files) {
        const path = folder + file.name;
        const overwrite = await this.panel.ask("exists", { path });
        const buttons = [Dialog.cancelButton(), Dialog.warnButton({ label: "Replace" })];
        if (
          overwrite &&
          !(await showDialog({ title: "Replace the file?", body: `${path} exists.`, buttons })).button.accept
        ) {
          continue;
        }
        const id = String(Math.random()).slice(2);
        for (let offset = 0; offset === 0 || offset < file.size; offset += CHUNK_BYTES) {
          const data = await base64Of(file.slice(offset, offset + CHUNK_BYTES));
          const chunk = { id, path, offset, data, overwrite, last: offset + CHUNK_BYTES >= file.size };
          await this.panel.ask("upload", chunk, `Uploading ${file.name}: ${sizeText(offset)}`);
        }
      }
      await this.load();
    });
  }
}

/**
 * @param {NotebookTracker} tracker
 * @param {string} source
 */
export function insertCell(tracker, source) {
  const notebook = tracker.currentWidget?.content;
  if (notebook) {
    const active = notebook.activeCell?.model;
    if (active?.type !== "code" || active.sharedModel.getSource().trim()) {
      NotebookActions.insertBelow(notebook);
    }
    notebook.activeCell?.model.sharedModel.setSource(source);
  }
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error("Only files can be uploaded, not folders."));
    reader.readAsDataURL(blob);
  });
}

/** @param {number} bytes */
function sizeText(bytes) {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(bytes) / 3)));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB"][power]}`;
}
