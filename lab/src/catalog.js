import { element } from "./dom.js";

/** @typedef {{name: string, type?: string, code?: string}} CatalogEntry */

/** The tree of databases, tables and columns. */
export class Catalog {
  /** @param {import("./panel.js").DataPanel} panel */
  constructor(panel) {
    this.panel = panel;
    this.list = element(
      "ul",
      { ariaLabel: "Tables" },
      element("li", { className: "kiln-note" }, "Starting Spark…"),
    );
    this.node = element("section", { className: "kiln-tables" }, element("h2", {}, "Tables"), this.list);
    /** @type {WeakMap<Element, {key: string, refresh(): Promise<void>}>} */
    this.branches = new WeakMap();
  }

  /**
   * Lists databases, a database's tables or a table's columns. What is open stays open.
   *
   * @param {HTMLElement} list
   * @param {string[]} path
   */
  async load(list = this.list, path = []) {
    /** @type {CatalogEntry[]} */
    const entries = await this.panel.ask("catalog", { path });
    const known = new Map([...list.children].map((item) => [this.branches.get(item)?.key, item]));
    const items = entries.map((entry) => known.get(JSON.stringify(entry)) ?? this.branch(entry, path));
    if (
      items.length === 0 ||
      items.length !== list.children.length ||
      items.some((item, i) => item !== list.children[i])
    ) {
      list.replaceChildren(
        ...(items.length > 0 ? items : [element("li", { className: "kiln-note" }, "None")]),
      );
    }
    for (const item of items) {
      await this.branches.get(item)?.refresh();
    }
  }

  /**
   * @param {CatalogEntry} entry
   * @param {string[]} path
   */
  branch(entry, path) {
    const { name, type, code } = entry;
    const children = element("ul");
    const details = element("details", {}, element("summary", {}, name), children);
    const refresh = async () => (details.open ? this.load(children, [...path, name]) : undefined);
    details.ontoggle = () => this.panel.attempt(refresh);
    const item = type
      ? element("li", {}, element("span", {}, name), element("small", { title: type }, type))
      : element(
          "li",
          {},
          details,
          code ? this.panel.action("+", () => this.panel.insertCell(code), `Insert a query of ${name}`) : "",
        );
    this.branches.set(item, { key: JSON.stringify(entry), refresh });
    return item;
  }
}
