// JupyterLab loads a prebuilt extension as a module-federation container. This one serves the ES
// modules beside it as they are, so there is no bundler, and installing Kiln needs no Node.js.
(() => {
  const folder = /** @type {HTMLScriptElement} */ (document.currentScript).src;
  const page = /** @type {any} */ (window);
  const container = {
    /** @type {unknown} */
    shared: undefined,
    /** @param {unknown} shared */
    init(shared) {
      container.shared = shared;
    },
    async get() {
      const plugins = await import(new URL("index.js", folder).href);
      return () => ({ __esModule: true, default: plugins.default });
    },
  };
  page._JUPYTERLAB = { ...page._JUPYTERLAB, "kiln-lab": container };
})();
