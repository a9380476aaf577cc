import { button, element } from "./dom.js";
import { onAnnouncement } from "./kernel.js";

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

  /** @type {string[]} The latest requests that have ended. */
  let ended = [];
  panel.sessionContext.statusChanged.connect((_, status) => /restarting|dead/.test(status) && box.remove());
  // The kernel's status won't do: a page that is reloaded hasn't heard that it is busy.
  panel.sessionContext.iopubMessage.connect((_, message) => {
    const { content, parent_header } = /** @type {any} */ (message);
    if (content.execution_state === "idle" && parent_header.msg_type === "execute_request") {
      ended = [parent_header.msg_id, ...ended].slice(0, 1000);
      box.remove();
    }
  });
  onAnnouncement(panel, PROGRESS, (report, cell, request) => {
    // A report can arrive just after its cell has ended.
    if (!ended.includes(request)) {
      showJobs(jobs, report.jobs);
      // A cell that was never saved is gone after a reload.
      const input = (cell ?? panel.content.widgets.at(-1))?.node.querySelector(".jp-Cell-inputWrapper");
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
