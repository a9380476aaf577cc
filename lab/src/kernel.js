/**
 * Asks a notebook's kernel a question, over a comm that lasts for one answer. It waits its turn
 * behind a running cell.
 *
 * @param {NotebookPanel | null | undefined} panel
 * @param {string} action
 * @param {import("@lumino/coreutils").JSONObject} details
 * @returns {Promise<any>}
 */
export async function ask(panel, action, details = {}) {
  await panel?.sessionContext.ready;
  const kernel = panel?.sessionContext.session?.kernel;
  if (kernel?.name !== "kiln") {
    throw new Error("Open a notebook that has a Kiln kernel.");
  }
  const comm = kernel.createComm("kiln");
  /** @type {any} */
  let reply = { error: "The kernel gave no answer." };
  comm.onClose = (message) => {
    reply = message.content.data;
  };
  await comm.open({ action, ...details }).done;
  if ("error" in reply) {
    throw new Error(reply.error);
  }
  return reply.answer;
}
