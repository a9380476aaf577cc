import { download, element, menu } from "./dom.js";
import { Widget } from "./jupyter.js";

export const CHART = "application/vnd.kiln.chart+json";

const VEGA_LITE = "application/vnd.vegalite.v5+json";

/** @type {WeakMap<HTMLElement, import("@lumino/widgets").Widget>} */
const drawn = new WeakMap();

/**
 * Draws a spec with JupyterLab's own Vega renderer, and again when the theme changes.
 *
 * @param {Place} place
 * @param {HTMLElement} host
 * @param {any} spec
 */
export function draw(place, host, spec) {
  if (!drawn.has(host)) {
    place.onDispose(() => drawn.get(host)?.dispose());
  }
  drawn.get(host)?.dispose();
  const owner = new Widget({ node: element("div", { className: "kiln-chart" }) });
  drawn.set(host, owner);
  const saving = menu("Download chart", {
    PNG: () => savePng(owner.node),
    SVG: () => download("chart.svg", svgOf(owner.node)),
  });
  host.replaceChildren(owner.node, saving);

  /** @type {import("@jupyterlab/rendermime").IRenderMime.IRenderer | undefined} */
  let renderer;
  const paint = () => {
    renderer?.dispose();
    renderer = place.rendermime.createRenderer(VEGA_LITE);
    owner.node.replaceChildren(renderer.node);
    const data = { [VEGA_LITE]: { ...spec, background: "transparent" } };
    const metadata = { [VEGA_LITE]: { embed_options: { actions: false, renderer: "svg" } } };
    // The renderer would add a PNG to the model, and so to the notebook.
    const model = { data, metadata, trusted: false, setData() {} };
    renderer
      .renderModel(model)
      .catch((error) => (owner.node.textContent = `The chart can't be drawn: ${error}`));
  };
  const theme = new MutationObserver(paint);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  owner.disposed.connect(() => {
    theme.disconnect();
    renderer?.dispose();
  });
  paint();
}

/** @param {Place} place */
export function renderChart(place) {
  draw(place, place.node, place.model.data[VEGA_LITE]);
}

/**
 * On the theme's background, for which its colours were chosen.
 *
 * @param {HTMLElement} chart
 */
function svgOf(chart) {
  const svg = /** @type {SVGElement} */ (chart.querySelector("svg.marks")?.cloneNode(true));
  svg.style.backgroundColor = getComputedStyle(chart).backgroundColor;
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

/** @param {HTMLElement} chart */
async function savePng(chart) {
  const image = element("img", { src: URL.createObjectURL(svgOf(chart)) });
  await image.decode();
  const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  download("chart.png", await canvas.convertToBlob());
}
