import { element } from "./dom.js";

export const FRAME = "application/vnd.kiln.frame+json";

const MAX_HEIGHT = 20_000;

// Content sized by the viewport would grow for ever, so a change of the frame itself is not reported.
const REPORT_HEIGHT = `<script>
  let last = innerHeight;
  const report = () => parent.postMessage({ kilnHeight: document.documentElement.offsetHeight }, "*");
  let gap;
  new ResizeObserver(() => {
    const now = document.documentElement.offsetHeight - innerHeight;
    if (innerHeight === last || now !== gap) report();
    [last, gap] = [innerHeight, now];
  }).observe(document.documentElement);
  addEventListener("load", report);
</script>`;

/** A workshop's seat is not at the root of its address, where such a link would lead. */
function leadFileLinksHome() {
  const { baseUrl } = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
  return `<script>addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    link?.setAttribute("href", link.getAttribute("href").replace(/^\\/?(?=files\\/)/, ${JSON.stringify(baseUrl)}));
  }, true)</script>`;
}

/**
 * Shows displayHTML's markup in a frame with an origin of its own. Its scripts run, but can't reach
 * JupyterLab's page, cookies or API.
 *
 * @param {Place} place
 */
export function renderFrame(place) {
  const frame = element("iframe", { className: "kiln-frame", title: "HTML output" });
  frame.setAttribute("sandbox", "allow-scripts allow-popups allow-downloads");
  const style = `<style>html { display: flow-root; font: 13px system-ui, sans-serif } body { margin: 6px }</style>`;
  frame.srcdoc = `<!doctype html><base target="_blank">${style}${REPORT_HEIGHT}${leadFileLinksHome()}${place.model.data["text/html"]}`;

  /** @param {MessageEvent} message */
  const fit = (message) => {
    if (message.source === frame.contentWindow && Number.isFinite(message.data?.kilnHeight)) {
      frame.style.height = `${Math.min(MAX_HEIGHT, message.data.kilnHeight + 1)}px`;
    }
  };
  window.addEventListener("message", fit);
  place.onDispose(() => window.removeEventListener("message", fit));
  place.node.replaceChildren(frame);
}
