import { CHART, renderChart } from "./chart.js";
import { askStatus, takeNews, watchConnection } from "./connection.js";
import { element } from "./dom.js";
import { Drafts } from "./drafts.js";
import { FRAME, renderFrame } from "./frame.js";
import { highlightMagics } from "./highlight.js";
import { saveWithoutAsking, sharingInOrder, startKernelOnDemand } from "./internal.js";
import {
  IDocumentWidgetOpener,
  ILayoutRestorer,
  INotebookTracker,
  IRenderMimeRegistry,
  Notification,
  PageConfig,
  Widget,
} from "./jupyter.js";
import { DataPanel } from "./panel.js";
import { showProgress } from "./progress.js";
import { SeatBar } from "./seat.js";
import { renderTable, TABLE } from "./table.js";
import { renderWidget, WIDGET } from "./widget.js";
import { WidgetBar } from "./widgetBar.js";

/** Ahead of HTML's 50, which is each output's form for other front ends. */
const RANK = 10;

/** @type {NotebookTracker | undefined} */
let notebooks;

/** @param {MimeModel} model */
function ownerOf(model) {
  /** @type {ReturnType<Place["owner"]>} */
  let owner;
  notebooks?.forEach((panel) => {
    for (const cell of /** @type {CodeCell[]} */ (panel.content.widgets)) {
      for (let i = 0; i < (cell.model.outputs?.length ?? 0); i++) {
        owner = cell.model.outputs.get(i) === model ? { panel, cell } : owner;
      }
    }
  });
  return owner;
}

class Renderer extends Widget {
  /**
   * @param {(place: Place) => void} render
   * @param {RenderMime} rendermime
   */
  constructor(render, rendermime) {
    super();
    this.render = render;
    this.rendermime = rendermime;
    /** @type {Place | undefined} */
    this.place = undefined;
    this.addClass("kiln-output");
    // Or the notebook would take the arrow keys and letters for its own commands.
    this.node.dataset.lmSuppressShortcuts = "true";
  }

  /** @param {MimeModel} model */
  async renderModel(model) {
    // An update comes as a new model for the same place.
    /** @type {Place} */
    const place = (this.place ??= /** @type {Place} */ ({
      node: this.node,
      rendermime: this.rendermime,
      owner: () => ownerOf(place.model),
      onDispose: (action) => void this.disposed.connect(action),
    }));
    place.model = model;
    this.render(place);
  }
}

/** @type {import("@jupyterlab/application").JupyterFrontEndPlugin<void>} */
const outputs = {
  id: "kiln-lab:outputs",
  description: "Kiln's tables, charts, widgets and HTML frames.",
  autoStart: true,
  requires: [IRenderMimeRegistry],
  /** @param {RenderMime} rendermime */
  activate(_app, rendermime) {
    document.head.append(
      element("link", { rel: "stylesheet", href: new URL("style.css", import.meta.url).href }),
    );
    const renderers = {
      [TABLE]: renderTable,
      [CHART]: renderChart,
      [WIDGET]: renderWidget,
      [FRAME]: renderFrame,
    };
    for (const [mimeType, render] of Object.entries(renderers)) {
      // An untrusted notebook runs no script and draws no spec: it shows its sanitized HTML.
      const safe = mimeType === TABLE || mimeType === WIDGET;
      rendermime.addFactory(
        { safe, mimeTypes: [mimeType], createRenderer: () => new Renderer(render, rendermime) },
        RANK,
      );
    }
  },
};

/** @type {import("@jupyterlab/application").JupyterFrontEndPlugin<void>} */
const notebook = {
  id: "kiln-lab:notebook",
  description:
    "Spark's progress, the widgets' bar, highlighting of magics, and the panel of DBFS and tables.",
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ILayoutRestorer],
  /**
   * @param {NotebookTracker} tracker
   * @param {import("@jupyterlab/application").ILayoutRestorer | null} restorer
   */
  activate(app, tracker, restorer) {
    notebooks = tracker;
    tracker.widgetAdded.connect((_, panel) => {
      showProgress(panel);
      highlightMagics(panel);
      new WidgetBar(panel);
    });
    const data = new DataPanel(app, tracker);
    app.shell.add(data, "left", { rank: 150 });
    restorer?.add(data, data.id);
  },
};

/** @type {import("@jupyterlab/application").JupyterFrontEndPlugin<void>} */
const server = {
  id: "kiln-lab:server",
  description: "Outlasts a stop of the server with no typing lost, and shows a workshop's seat.",
  autoStart: true,
  requires: [IDocumentWidgetOpener],
  /** @param {import("@jupyterlab/docmanager").IDocumentWidgetOpener} opener */
  async activate(app, opener) {
    // Before that, no one shows it.
    const tell = (/** @type {string} */ text) =>
      void app.restored.then(() => Notification.warning(text, { autoClose: false }));
    const drafts = new Drafts(app.serviceManager.contents, tell);
    const prepared = new WeakSet();
    opener.opened.connect((_, widget) => {
      const { context } = widget;
      if (prepared.has(context)) return;
      prepared.add(context);
      saveWithoutAsking(context, app.serviceManager.contents);
      if (PageConfig.getOption("notebookStartsKernel").toLowerCase() === "false") {
        startKernelOnDemand(widget);
      }
      void drafts.follow(context);
    });
    const status = await askStatus();
    const bar = status.seat && new SeatBar(status.seat, tell);
    if (bar) app.shell.add(bar, "top", { rank: 1000 });
    void watchConnection(status, drafts, (latest) => {
      bar?.present(latest.seat);
      takeNews(latest).forEach(tell);
    });
    // JupyterLab waits for this before it opens the documents again.
    await drafts.recover(status.seat?.id);
  },
};

// A Jupyter of the user's own has neither Kiln's status nor, as a rule, shared documents.
const withKilnsServer = PageConfig.getOption("kilnStatus") ? [server, await sharingInOrder()] : [];

export default [outputs, notebook, ...withKilnsServer];
