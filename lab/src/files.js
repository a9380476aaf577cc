import { createTable } from "./createTable.js";
import { downloadFile, exists, list, upload } from "./dbfs.js";
import { button, element, messageOf } from "./dom.js";
import { Dialog, showDialog } from "./jupyter.js";
import { isData, preview } from "./preview.js";
import { readFiles } from "./sql.js";

const SHOWN_ENTRIES = 300;

/** Browses DBFS. */
export class FileList {
  /** @param {import("./panel.js").DataPanel} panel */
  constructor(panel) {
    this.panel = panel;
    /** The folder that was asked for last, with a slash at its end. */
    this.folder = "/";
    /** @type {Entry[]} */
    this.entries = [];
    this.state = "";
    this.crumbs = element("div", { className: "kiln-crumbs" });
    this.list = element("ul", { ariaLabel: "Files" });
    this.uploads = element("ul", { ariaLabel: "Uploads", className: "kiln-uploads" });
    this.search = element("input", {
      type: "search",
      placeholder: "Find in this folder",
      ariaLabel: "Find in this folder",
      oninput: () => this.show(),
    });
    const chooser = element("input", { type: "file", multiple: true, hidden: true });
    chooser.onchange = () => this.upload([...(chooser.files ?? [])]).finally(() => (chooser.value = ""));
    const title = element(
      "h2",
      {},
      "DBFS",
      button("Upload", () => chooser.click()),
    );
    this.node = element(
      "section",
      { className: "kiln-files" },
      title,
      chooser,
      this.uploads,
      this.crumbs,
      this.search,
      this.list,
    );
  }

  /** @param {string} folder */
  async open(folder) {
    this.folder = folder;
    this.search.value = "";
    this.state = "";
    this.list.replaceChildren(element("li", { className: "kiln-note" }, `Opening ${folder}…`));
    await this.load();
  }

  /** Goes up from a folder that has been deleted. */
  async load() {
    const { folder } = this;
    const entries = await list(folder);
    if (folder !== this.folder) {
      return;
    }
    if (!entries && folder !== "/") {
      await this.open(folder.replace(/[^/]+\/$/, ""));
      return;
    }
    const state = JSON.stringify([folder, entries]);
    // Or a refresh would take away the button that is being pressed.
    if (state !== this.state) {
      this.state = state;
      this.entries = entries ?? [];
      const names = folder.split("/").slice(0, -1);
      this.crumbs.replaceChildren(
        ...names.map((name, i) =>
          this.panel.action(`${name || "dbfs:"}/`, () => this.open(names.slice(0, i + 1).join("/") + "/")),
        ),
      );
      this.show();
    }
  }

  show() {
    const sought = this.search.value.toLowerCase();
    const found = this.entries.filter((entry) => entry.name.toLowerCase().includes(sought));
    this.list.replaceChildren(...found.slice(0, SHOWN_ENTRIES).map((entry) => this.item(entry)));
    const more = found.length - SHOWN_ENTRIES;
    const note =
      more > 0
        ? `and ${more.toLocaleString("en-US")} more. Type part of a name to find one.`
        : found.length > 0
          ? ""
          : sought
            ? "No name has that."
            : "Empty. Drop files here.";
    if (note) {
      this.list.append(element("li", { className: "kiln-note" }, note));
    }
  }

  /** @param {Entry} entry */
  item(entry) {
    const { panel } = this;
    const { name, path, isFolder } = entry;
    const shown = isFolder ? `${name}/` : name;
    return element(
      "li",
      {},
      panel.action(shown, async () =>
        isFolder ? this.open(`${path}/`) : (await preview(panel, entry)) && createTable(panel, entry),
      ),
      element("small", {}, isFolder ? "" : sizeText(entry.size)),
      panel.action(
        "+",
        () => panel.insertCell(`%sql SELECT * FROM ${readFiles(path)}`),
        `Insert code that reads ${shown}`,
      ),
      isFolder || isData(name)
        ? panel.action("▦", () => createTable(panel, entry), `Create a table from ${shown}`)
        : "",
      isFolder ? "" : panel.action("↓", () => downloadFile(path, name), `Download ${name}`),
    );
  }

  /**
   * Each file gets a line that says how it went.
   *
   * @param {File[]} files
   */
  async upload(files) {
    const { folder } = this;
    for (const file of files) {
      const entry = { path: folder + file.name, name: file.name, isFolder: false, size: file.size };
      const state = element("span", { title: entry.path }, `Uploading ${file.name}`);
      const line = element("li", { role: "status" }, state);
      this.uploads.prepend(line);
      try {
        const overwrite = await exists(entry.path);
        const buttons = [Dialog.cancelButton(), Dialog.warnButton({ label: "Replace" })];
        if (
          overwrite &&
          !(await showDialog({ title: "Replace the file?", body: `${entry.path} exists.`, buttons })).button
            .accept
        ) {
          throw new Error("It exists.");
        }
        await upload(
          file,
          entry.path,
          overwrite,
          (sent) =>
            (state.textContent = `Uploading ${file.name}: ${sizeText(sent)} of ${sizeText(file.size)}`),
        );
        state.textContent = `Uploaded ${file.name} (${sizeText(file.size)})`;
        if (isData(file.name) || /\.txt$/i.test(file.name)) {
          line.append(this.panel.action("Create table", () => createTable(this.panel, entry)));
        }
      } catch (error) {
        Object.assign(state, {
          className: "kiln-partial",
          textContent: `${file.name} was not uploaded. ${messageOf(error)}`,
        });
      }
      line.append(this.panel.action("×", () => line.remove(), "Dismiss"));
    }
    await this.panel.attempt(() => this.load());
  }
}

/** @param {number} bytes */
function sizeText(bytes) {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(bytes) / 3)));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB"][power]}`;
}
