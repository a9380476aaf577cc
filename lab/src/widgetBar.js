import { element, messageOf, picker } from "./dom.js";
import { BoxLayout, NotebookActions, Widget } from "./jupyter.js";
import { askInTurn, kernelOf, onAnnouncement } from "./kernel.js";
import { inputOf } from "./widget.js";

const NEWS = "application/vnd.kiln.widgets+json";
const SAVED = "kiln_widgets";
const ON_CHANGE = "kiln_widgets_on_change";
const READ = "kiln_widgets_read";
const [NOTHING, READERS, ALL] = ["do nothing", "run the cells that read it", "run all cells"];

/**
 * A notebook's widgets. The kernel has the values that cells get, and the bar shows those. The
 * notebook's metadata keeps a copy for the next kernel.
 */
export class WidgetBar extends Widget {
  /** @param {NotebookPanel} panel */
  constructor(panel) {
    super();
    this.panel = panel;
    /** @type {Map<string, string[]>} Picks that wait their turn in the kernel. */
    this.pending = new Map();
    /** @type {Set<string>} */
    this.unsent = new Set();
    /** @type {Map<string, {key: string, node: HTMLElement, show(selected: string[]): void, commit(): void}>} */
    this.inputs = new Map();
    this.fields = element("div", { className: "kiln-tools" });
    this.status = element("span", { className: "kiln-partial", role: "status" });
    const content = element(
      "div",
      { className: "kiln-output kiln-widgets", role: "toolbar", ariaLabel: "Widgets" },
      this.fields,
      this.status,
    );

    this.node.append(content);
    this.hide();
    BoxLayout.setStretch(this, 0);
    /** @type {import("@lumino/widgets").BoxLayout} */ (panel.layout).insertWidget(1, this);
    const sizing = new ResizeObserver(() => {
      this.node.style.minHeight = `${content.offsetHeight}px`;
      panel.fit();
    });
    sizing.observe(content);
    this.disposed.connect(() => sizing.disconnect());

    panel.context.ready.then(() => {
      const chosen = String(panel.model?.getMetadata(ON_CHANGE) ?? NOTHING);
      content.append(
        picker("On a change", [NOTHING, READERS, ALL], chosen, (choice) =>
          panel.model?.setMetadata(ON_CHANGE, choice),
        ),
      );
      this.draw();
      panel.model?.metadataChanged.connect((_, { key }) => key === SAVED && this.draw());
      this.restore();
      panel.sessionContext.kernelChanged.connect(() => this.restore());
    });
    onAnnouncement(panel, NEWS, ({ inputs, read }, cell) =>
      inputs ? this.save(inputs) : cell?.model.setMetadata(READ, read),
    );
    // Before every cell, as only the kernel knows for sure whether it is a new one.
    NotebookActions.executionScheduled.connect((_, { notebook, cell }) => {
      if (notebook === panel.content && cell.model.type === "code") {
        // A button of the toolbar runs a cell without taking the focus from a text field.
        this.inputs.forEach((input) => input.commit());
        if (this.saved().length > 0) {
          this.restore();
        }
      }
    }, this);
  }

  /** @returns {WidgetInput[]} */
  saved() {
    return this.panel.model?.getMetadata(SAVED) ?? [];
  }

  /** @param {WidgetInput[]} inputs */
  save(inputs) {
    const latest = inputs.map((input) => {
      const selected = this.pending.get(input.widget.name);
      return selected ? { ...input, selected, picked: true } : input;
    });
    if (latest.length > 0) {
      this.panel.model?.setMetadata(SAVED, latest);
    } else if (this.saved().length > 0) {
      this.panel.model?.deleteMetadata(SAVED);
    }
    this.draw();
  }

  /** Gives a new kernel what is saved, and any kernel the picks that it hasn't been sent. */
  restore() {
    if (!kernelOf(this.panel)) {
      return;
    }
    this.tell("restore-widgets", { inputs: this.saved() });
    for (const name of this.unsent) {
      const selected = this.pending.get(name);
      this.tell(
        "set-widget",
        { name, selected },
        () => void (this.pending.get(name) === selected && this.pending.delete(name)),
      );
    }
    this.unsent.clear();
  }

  /**
   * Shows the kernel's widgets as they are after a request.
   *
   * @param {string} action
   * @param {object} details
   */
  async tell(action, details, settle = () => {}) {
    const kernel = kernelOf(this.panel);
    try {
      const inputs = await (kernel && askInTurn(kernel, action, details))?.finally(settle);
      if (inputs) {
        this.save(inputs);
      }
    } catch (error) {
      // If the kernel stopped, the next one gets what is saved.
      this.status.textContent =
        kernel?.status === "idle" || kernel?.status === "busy" ? messageOf(error) : "";
      if (this.status.textContent && action !== "restore-widgets") {
        this.restore();
      }
    }
  }

  /**
   * @param {string} name
   * @param {string[]} selected
   */
  pick(name, selected) {
    this.status.textContent = "";
    this.pending.set(name, selected);
    this.unsent.add(name);
    this.save(this.saved());
    this.restore();
    const { content, sessionContext, model } = this.panel;
    const choice = model?.getMetadata(ON_CHANGE);
    const cells = content.widgets.filter(
      (cell) => choice === ALL || (choice === READERS && cell.model.getMetadata(READ)?.includes(name)),
    );
    if (cells.length > 0) {
      NotebookActions.runCells(content, cells, sessionContext);
    }
  }

  /** @param {string} name */
  remove(name) {
    this.restore();
    this.save(this.saved().filter((input) => input.widget.name !== name));
    this.tell("remove-widget", { name });
  }

  /** Keeps the inputs whose definitions are the same, and so the focus. */
  draw() {
    const saved = this.saved();
    this.inputs = new Map(
      saved.map(({ widget, selected }) => {
        const key = JSON.stringify([widget.kind, widget.label, widget.choices]);
        let input = this.inputs.get(widget.name);
        if (input?.key !== key) {
          const { node, show, commit } = inputOf(widget, (picked) => this.pick(widget.name, picked));
          const remove = element(
            "button",
            { title: "Remove this widget", onclick: () => this.remove(widget.name) },
            "×",
          );
          input = { key, show, commit, node: element("div", { className: "kiln-widget" }, node, remove) };
        }
        input.show(selected);
        return [widget.name, input];
      }),
    );
    const nodes = [...this.inputs.values()].map((input) => input.node);
    if (
      nodes.length !== this.fields.children.length ||
      nodes.some((node, i) => node !== this.fields.children[i])
    ) {
      this.fields.replaceChildren(...nodes);
    }
    this.setHidden(saved.length === 0);
  }
}
