const JAVA = "text/x-java";

/** @type {Record<string, string>} */
const LANGUAGES = {
  sql: "text/x-sql",
  python: "text/x-ipython",
  py: "text/x-ipython",
  pip: "text/plain",
  scala: "text/x-scala",
  sh: "text/x-sh",
  md: "text/x-ipythongfm",
  fs: "text/plain",
  maven: "text/plain",
  run: "text/plain",
};

/**
 * Highlights each cell in the language of its magic.
 *
 * @param {NotebookPanel} panel
 */
export function highlightMagics(panel) {
  /** @type {WeakSet<CellModel>} */
  const watched = new WeakSet();
  /** @param {CellModel} cell */
  const update = (cell) => {
    if (cell.type === "code" && panel.content.codeMimetype === JAVA) {
      const magic = /^\s*(?:%%?time\s+)?(?:%%?(\w+)|(!))/.exec(cell.sharedModel.getSource().slice(0, 200));
      cell.mimeType = LANGUAGES[magic?.[2] ? "sh" : (magic?.[1].toLowerCase() ?? "")] ?? JAVA;
    }
  };
  const watchAll = () => {
    for (const { model, node } of panel.content.widgets) {
      // An imported cell's title, which the style sheet shows.
      if (model.getMetadata("title")) {
        node.dataset.kilnTitle = model.getMetadata("title");
      }
      if (!watched.has(model)) {
        watched.add(model);
        model.contentChanged.connect(update);
        // The notebook sets all cells back to Java when it hears from the kernel.
        model.mimeTypeChanged.connect(() => queueMicrotask(() => update(model)));
        update(model);
      }
    }
  };
  panel.model?.cells.changed.connect(() => queueMicrotask(watchAll));
  watchAll();
}
