// JupyterLab's own modules, from the scope that it shares with extensions.

/** @param {string} name */
export async function shared(name) {
  const versions = /** @type {any} */ (window)._JUPYTERLAB["kiln-lab"].shared[name];
  const provided = /** @type {any[]} */ (Object.values(versions));
  return (await (provided.find((version) => version.loaded) ?? provided[0]).get())();
}

/** @type {typeof import("@lumino/widgets")} */
export const { BoxLayout, Widget } = await shared("@lumino/widgets");

/** @type {typeof import("@jupyterlab/apputils")} */
export const { Clipboard, InputDialog, Notification, showDialog, showErrorMessage, Dialog } =
  await shared("@jupyterlab/apputils");

/** @type {typeof import("@jupyterlab/notebook")} */
export const { INotebookTracker, NotebookActions } = await shared("@jupyterlab/notebook");

/** @type {typeof import("@jupyterlab/rendermime")} */
export const { IRenderMimeRegistry } = await shared("@jupyterlab/rendermime");

/** @type {typeof import("@jupyterlab/ui-components")} */
export const { LabIcon } = await shared("@jupyterlab/ui-components");

/** @type {typeof import("@jupyterlab/services")} */
export const { KernelMessage, ServerConnection } = await shared("@jupyterlab/services");

/** @type {typeof import("@jupyterlab/application")} */
export const { ILayoutRestorer } = await shared("@jupyterlab/application");

/** @type {typeof import("@jupyterlab/coreutils")} */
export const { PageConfig } = await shared("@jupyterlab/coreutils");

/** @type {typeof import("@jupyterlab/docmanager")} */
export const { IDocumentWidgetOpener } = await shared("@jupyterlab/docmanager");
