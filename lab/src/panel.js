import { element } from "./dom.js";
import { FileList, insertCell } from "./files.js";
import { LabIcon, Widget } from "./jupyter.js";
import { ask } from "./kernel.js";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 64 64"><path class="jp-icon3" fill="#616161"
  d="M6 58V38c0-16 10-24 19-26V4h14v8c9 2 19 10 19 26v20H47V42c0-20-30-20-30 0v16zm26-1c-12 0-11-11-5-16 0 4 2 4 2 3-1-5 2-10 5-12 0 7 8 10 7 18-1 5-5 7-9 7"/></svg>`;

/** @typedef {{name: string, type?: string, code?: string}} CatalogEntry */

/** The side panel of DBFS and the catalog, served by the current notebook's kernel. */
export class DataPanel extends Widget {
  /** @param {NotebookTracker} tracker */
  constructor(tracker) {
    super();
    this.tracker = tracker;
    this.id = "kiln-data";
    this.addClass("kiln-panel");
    this.title.icon = new LabIcon({ name: "kiln:data", svgstr: ICON });
    this.title.caption = "DBFS and tables";
    this.status = element("div", { className: "kiln-note", role: "status" });
    this.files = new FileList(this);
    this.catalog = element("ul", { ariaLabel: "Tables" });
    const top = element(
      "div",
      { className: "kiln-top" },
      this.status,
      this.action("Refresh", () => this.refresh()),
    );
    this.node.append(top, this.files.node, element("section", {}, element("h2", {}, "Tables"), this.catalog));
    tracker.currentChanged.connect(() => this.isVisible && this.onAfterShow());
  }

  onAfterShow() {
    this.attempt(() => this.refresh());
  }

  async refresh() {
    await this.files.load();
    await this.fill(this.catalog, []);
  }

  /**
   * @param {string} action
   * @param {import("@lumino/coreutils").JSONObject} details
   */
  ask(action, details, doing = "Loading…") {
    const panel = this.tracker.currentWidget;
    const waits = panel?.sessionContext.kernelDisplayStatus === "busy" && doing === "Loading…";
    this.status.textContent = waits ? "Waiting for the kernel…" : doing;
    return ask(panel, action, details);
  }

  /** @param {() => unknown} work */
  async attempt(work) {
    try {
      await work();
      this.status.textContent = "";
    } catch (error) {
      this.status.textContent = /** @type {Error} */ (error).message;
    }
  }

  /**
   * @param {string} text
   * @param {() => unknown} work
   */
  action(text, work, title = text) {
    return element("button", { title, ariaLabel: title, onclick: () => this.attempt(work) }, text);
  }

  /**
   * Lists databases, a database's tables or a table's columns.
   *
   * @param {HTMLElement} list
   * @param {string[]} path
   */
  async fill(list, path) {
    /** @type {CatalogEntry[]} */
    const entries = await this.ask("catalog", { path });
    list.replaceChildren(...entries.map((entry) => this.branch(entry, path)));
    if (entries.length === 0) {
      list.append(element("li", { className: "kiln-note" }, "None"));
    }
  }

  /**
   * @param {CatalogEntry} entry
   * @param {string[]} path
   */
  branch({ name, type, code }, path) {
    if (type) {
      return element("li", {}, element("span", {}, name), element("small", { title: type }, type));
    }
    const children = element("ul");
    const details = element("details", {}, element("summary", {}, name), children);
    details.ontoggle = () => details.open && this.attempt(() => this.fill(children, [...path, name]));
    return element(
      "li",
      {},
      details,
      code ? this.action("+", () => insertCell(this.tracker, code), `Insert a query of ${name}`) : "",
    );
  }
}
