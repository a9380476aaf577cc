import { KernelMessage } from "./jupyter.js";

/** @param {NotebookPanel | null | undefined} panel */
export function kernelOf(panel) {
  const kernel = panel?.sessionContext.session?.kernel;
  return kernel?.name === "kiln" ? kernel : undefined;
}

/** @param {NotebookPanel | null | undefined} panel */
export async function awaitKernel(panel) {
  await panel?.sessionContext.ready;
  const kernel = kernelOf(panel);
  if (!kernel) {
    throw new Error("This needs the notebook's Kiln kernel.");
  }
  return kernel;
}

/**
 * Asks a question that is answered even while a cell runs.
 *
 * @param {Kernel} kernel
 * @param {string} action
 * @param {object} details
 */
export function ask(kernel, action, details = {}) {
  return send(kernel, "control", { action, ...details });
}

/**
 * Asks a question that takes its place among the cells, as of this call.
 *
 * @param {Kernel} kernel
 * @param {string} action
 * @param {object} details
 */
export function askInTurn(kernel, action, details = {}) {
  return send(kernel, "shell", { action, ...details });
}

/**
 * A comm lasts for one answer.
 *
 * @param {Kernel} kernel
 * @param {"shell" | "control"} channel
 * @param {object} data
 * @returns {Promise<any>}
 */
function send(kernel, channel, data) {
  return new Promise((resolve, reject) => {
    const comm = kernel.createComm("kiln");
    const content = { comm_id: comm.commId, target_name: "kiln", data };
    /** @type {any} Its types know comms only on the shell channel. */
    const options = { msgType: "comm_open", channel, session: kernel.clientId, content };
    const message = /** @type {any} */ (KernelMessage.createMessage(options));
    const future =
      channel === "shell" ? kernel.sendShellMessage(message) : kernel.sendControlMessage(message);
    future.done.catch(() => reject(new Error("The kernel stopped before it answered.")));
    comm.onClose = ({ content }) => {
      const reply = /** @type {any} */ (content.data);
      if ("error" in reply) {
        reject(new Error(reply.error));
      } else {
        resolve(reply.answer);
      }
      // No status follows, which would end it.
      if (channel === "control") {
        future.dispose();
      }
    };
  });
}

/**
 * Calls back with each piece of news of one kind, and the cell that it is about.
 *
 * @param {NotebookPanel} panel
 * @param {string} mimeType
 * @param {(news: any, cell: CodeCell | undefined, request: string) => void} receive
 */
export function onAnnouncement(panel, mimeType, receive) {
  panel.sessionContext.iopubMessage.connect((_, message) => {
    const { content, parent_header } = /** @type {any} */ (message);
    if (content.data?.[mimeType]) {
      const cell = panel.content.widgets.find(({ model }) => model.id === content.transient?.cell_id);
      receive(content.data[mimeType], /** @type {CodeCell | undefined} */ (cell), parent_header.msg_id);
    }
  });
}
