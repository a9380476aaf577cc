import { button, element } from "./dom.js";

const PROGRESS = "application/vnd.kiln.progress+json";

/** @typedef {{id: number, done: number, running: number, total: number, link?: string}} Job */

/**
 * Shows the Spark jobs of a running cell under its source. They are no output, so nothing is saved.
 *
 * @param {NotebookPanel} panel
 */
export function showProgress(panel) {
  const jobs = element("div");
  const cancel = button("Cancel", () => panel.sessionContext.session?.kernel?.interrupt());
  const box = element("div", { className: "kiln-output kiln-progress", role: "status" }, jobs, cancel);

  panel.sessionContext.statusChanged.connect((_, status) => {
    if (status !== "busy") {
      box.remove();
    }
  });
  panel.sessionContext.iopubMessage.connect((_, message) => {
    const report = /** @type {any} */ (message.content).data?.[PROGRESS];
    const request = /** @type {any} */ (message.parent_header).msg_id;
    const cells = report ? /** @type {CodeCell[]} */ (panel.content.widgets) : [];
    const cell = cells.find(({ outputArea }) => outputArea?.future?.msg.header.msg_id === request);
    // A report can arrive just after its cell has ended.
    if (cell?.model.executionState === "running" && panel.sessionContext.session?.kernel?.status === "busy") {
      showJobs(jobs, report.jobs);
      const input = cell.node.querySelector(".jp-Cell-inputWrapper");
      if (input?.nextElementSibling !== box) {
        input?.after(box);
      }
    }
  });
}

/**
 * Updates rows in place, so that a click on a link isn't lost to a new one.
 *
 * @param {HTMLElement} list
 * @param {Job[]} jobs
 */
function showJobs(list, jobs) {
  [...list.children].slice(jobs.length).forEach((row) => row.remove());
  jobs.forEach(({ id, done, running, total, link }, i) => {
    const fresh = () =>
      element(
        "div",
        {},
        element("a", { target: "_blank", rel: "noreferrer" }),
        element("progress"),
        element("span"),
      );
    const [name, bar, counts] = (list.children[i] ?? list.appendChild(fresh())).children;
    Object.assign(
      name,
      { textContent: `Job ${id}`, title: "Open in the Spark UI" },
      link?.startsWith("http://") ? { href: link } : {},
    );
    Object.assign(bar, { max: Math.max(1, total), value: done });
    counts.textContent = `${done} of ${total} tasks` + (running > 0 ? `, ${running} running` : "");
  });
}
