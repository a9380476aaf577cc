import { Catalog } from "./catalog.js";
import { coalesced, element, messageOf } from "./dom.js";
import { FileList } from "./files.js";
import { LabIcon, NotebookActions, Widget } from "./jupyter.js";
import { ask, kernelOf } from "./kernel.js";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 64 64"><path class="jp-icon3" fill="#616161"
  d="M6 58V38c0-16 10-24 19-26V4h14v8c9 2 19 10 19 26v20H47V42c0-20-30-20-30 0v16zm26-1c-12 0-11-11-5-16 0 4 2 4 2 3-1-5 2-10 5-12 0 7 8 10 7 18-1 5-5 7-9 7"/></svg>`;

/** The session whose kernel serves the panel while no notebook's does. A reload finds it by this path. */
const OWN_SESSION = {
  path: "kiln-panel",
  type: "kiln-panel",
  name: "DBFS and tables",
  kernel: { name: "kiln" },
};

/** So that Run All refreshes once, and not after each quick cell. */
const REFRESH_PAUSE_MS = 300;

/** The side panel of DBFS and the catalog. */
export class DataPanel extends Widget {
  /**
   * @param {import("@jupyterlab/application").JupyterFrontEnd} app
   * @param {NotebookTracker} tracker
   */
  constructor(app, tracker) {
    super();
    this.app = app;
    this.tracker = tracker;
    /** @type {Promise<import("@jupyterlab/services").Session.ISessionConnection> | undefined} */
    this.ownSession = undefined;
    this.ended = "";
    this.id = "kiln-data";
    this.addClass("kiln-panel");
    this.title.icon = new LabIcon({ name: "kiln:data", svgstr: ICON });
    this.title.caption = "DBFS and tables";
    this.status = element("div", { className: "kiln-partial", role: "status" });
    this.files = new FileList(this);
    this.catalog = new Catalog(this);
    // Apart, since files needn't wait for Spark.
    this.loaders = [this.files, this.catalog].map((part) => coalesced(() => part.load()));
    const top = element(
      "div",
      { className: "kiln-top" },
      this.status,
      this.action("Refresh", () => this.refresh()),
    );
    this.node.append(top, this.files.node, this.catalog.node);
    this.node.ondragover = (event) => event.preventDefault();
    this.node.ondrop = (event) => {
      event.preventDefault();
      this.files.upload([...(event.dataTransfer?.files ?? [])]);
    };
    tracker.currentChanged.connect(() => this.onAfterShow());
    NotebookActions.executed.connect(() => this.onAfterShow());
  }

  onAfterShow() {
    clearTimeout(this.planned);
    this.planned = setTimeout(
      () => this.isVisible && this.attempt(() => this.refresh()),
      this.planned ? REFRESH_PAUSE_MS : 0,
    );
  }

  async refresh() {
    await Promise.all(this.loaders.map((load) => load()));
  }

  /**
   * Asks the open notebook's kernel, or else one of the panel's own.
   *
   * @param {string} action
   * @param {object} details
   */
  async ask(action, details) {
    await this.app.restored;
    const notebook = this.tracker.currentWidget;
    await notebook?.sessionContext.ready;
    const { sessions } = this.app.serviceManager;
    const kernel = kernelOf(notebook);
    if (kernel) {
      const own = [...sessions.running()].find(({ path }) => path === OWN_SESSION.path);
      this.ownSession = undefined;
      if (own && own.id !== this.ended) {
        this.ended = own.id;
        sessions.shutdown(own.id);
      }
      return ask(kernel, action, details);
    }
    // Jupyter gives the session that has this path, if there is one.
    const session = await (this.ownSession ??= sessions.startNew(OWN_SESSION)).catch((error) => {
      this.ownSession = undefined;
      throw error;
    });
    if (session.kernel) {
      return ask(session.kernel, action, details);
    }
    this.ownSession = undefined;
    throw new Error("The panel's kernel was shut down. Try again.");
  }

  /**
   * Puts a cell into the open notebook, or into a new one.
   *
   * @param {string} source
   */
  async insertCell(source, run = false) {
    const open = this.tracker.currentWidget;
    /** @type {NotebookPanel} */
    const panel =
      open && kernelOf(open)
        ? open
        : await this.app.commands.execute("notebook:create-new", { kernelName: "kiln" });
    await panel.context.ready;
    const notebook = panel.content;
    const active = notebook.activeCell?.model;
    if (active?.type !== "code" || active.sharedModel.getSource().trim()) {
      NotebookActions.insertBelow(notebook);
    }
    notebook.activeCell?.model.sharedModel.setSource(source);
    this.app.shell.activateById(panel.id);
    if (run) {
      await panel.sessionContext.ready;
      NotebookActions.run(notebook, panel.sessionContext);
    }
  }

  /** @param {() => unknown} work */
  async attempt(work) {
    this.status.textContent = "";
    try {
      await work();
    } catch (error) {
      this.status.textContent = messageOf(error);
    }
  }

  /**
   * @param {string} text
   * @param {() => unknown} work
   */
  action(text, work, title = text) {
    return element("button", { title, ariaLabel: title, onclick: () => this.attempt(work) }, text);
  }
}
