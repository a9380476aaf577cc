// What depends on the insides of JupyterLab and jupyter-collaboration. tests/test_class_day.py covers each.

import { shared } from "./jupyter.js";

/**
 * The plugin for shared documents loads the document manager's settings, which fails if that hasn't started yet, and the
 * tab then edits a copy of its own. It does wait for this optional service, which nothing else here provides.
 *
 * @returns {Promise<import("@jupyterlab/application").JupyterFrontEndPlugin<null>>}
 */
export async function sharingInOrder() {
  return {
    id: "kiln-lab:sharing-in-order",
    description: "Starts shared documents after the document manager.",
    provides: (await shared("@jupyter/collaborative-drive")).IGlobalAwareness,
    async activate(app) {
      await app.activatePlugin("@jupyterlab/docmanager-extension:plugin");
      return null;
    },
  };
}

/**
 * The server saves a shared document by itself, so a file that is newer than the tab knew is no conflict.
 * JupyterLab would ask whether to overwrite it.
 *
 * @param {DocumentContext} context
 * @param {Contents} contents
 */
export function saveWithoutAsking(context, contents) {
  if (context.model.collaborative) {
    const _raiseConflict = (/** @type {unknown} */ _, /** @type {object} */ options) =>
      contents.save(context.path, { ...options, contentProviderId: "rtc" });
    Object.assign(context, { _raiseConflict });
  }
}

/**
 * For a notebook whose first cell starts the kernel. JupyterLab would pass over the cells that are run meanwhile,
 * and do nothing at Restart or Tab.
 *
 * @param {import("@jupyterlab/docregistry").IDocumentWidget} widget
 */
export function startKernelOnDemand({ context: { sessionContext }, node }) {
  const start = sessionContext.startKernel.bind(sessionContext);
  /** @type {Promise<boolean> | undefined} */
  let starting;
  sessionContext.startKernel = () => (starting ??= start().finally(() => (starting = undefined)));
  Object.defineProperty(sessionContext, "prevKernelName", { value: "kiln", configurable: true });
  const startForTab = (/** @type {KeyboardEvent} */ { key, target }) => {
    if (
      key === "Tab" &&
      sessionContext.hasNoKernel &&
      /** @type {Element} */ (target).closest(".jp-CodeCell .cm-content")
    ) {
      void sessionContext.startKernel();
    }
  };
  node.addEventListener("keyup", startForTab, { capture: true });
  Object.defineProperty(sessionContext, "hasNoKernel", {
    get: () => !sessionContext.session?.kernel,
    configurable: true,
  });
}
