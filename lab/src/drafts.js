// What was typed as the connection broke, kept in the browser until the server is known to have it.

import { PageConfig } from "./jupyter.js";

/**
 * @typedef {object} Draft
 * @property {string} path
 * @property {any} content a file's text, or a notebook without its outputs
 * @property {number[]} versions the fingerprints of the texts that led to it
 * @property {string | undefined} seatId
 */

/** Far longer than it takes to notice a broken connection. Older typing has reached the server. */
const DOUBTFUL_MS = 60_000;
const KEPT_VERSIONS = 2000;
const PREFIX = `kiln-draft:${PageConfig.getBaseUrl()}:${PageConfig.getOption("serverRoot")}:`;

/** @param {any} content */
function fingerprintOf(content) {
  const text =
    content.cells?.map((/** @type {any} */ cell) => [cell.source].flat().join("")).join("\0") ??
    content.replaceAll("\r\n", "\n");
  let hash = 0;
  for (let i = 0; i < text.length; i++) {
    hash = (hash * 8191 + text.charCodeAt(i) + 1) % 1_099_511_627_689;
  }
  return hash;
}

/**
 * Outputs can be too large for the browser's storage, and too slow to copy at each key.
 *
 * @param {any} model a document's shared model
 */
function contentOf(model) {
  const cellOf = (/** @type {any} */ cell) => ({
    ...{ id: cell.id, cell_type: cell.cell_type, source: cell.getSource(), metadata: cell.getMetadata() },
    ...(cell.cell_type === "code"
      ? { outputs: [], execution_count: null }
      : { attachments: cell.getAttachments() }),
  });
  return model.cells
    ? { cells: model.cells.map(cellOf), metadata: model.getMetadata(), nbformat: 4, nbformat_minor: 5 }
    : model.getSource();
}

export class Drafts {
  /**
   * @param {Contents} contents
   * @param {(text: string) => void} tell
   */
  constructor(contents, tell) {
    this.tell = tell;
    this.contents = contents;
    this.tab = `${PREFIX}${Math.random()}:`;
    /** @type {Map<DocumentContext, {content: any, versions: number[], changed: number}>} */
    this.documents = new Map();
  }

  /** @param {DocumentContext} context */
  async follow(context) {
    await context.ready;
    if (context.contentsModel?.format === "base64") return;
    const content = contentOf(context.model.sharedModel);
    const state = { content, versions: [fingerprintOf(content)], changed: 0 };
    this.documents.set(context, state);
    context.disposed.connect(() => this.documents.delete(context));
    context.model.contentChanged.connect(() => {
      state.content = contentOf(context.model.sharedModel);
      const version = fingerprintOf(state.content);
      if (version !== state.versions.at(-1)) {
        state.versions = [...state.versions.slice(-KEPT_VERSIONS), version];
        state.changed = Date.now();
      }
    });
  }

  /**
   * @param {number} lastContact when the server last answered
   * @param {string | undefined} seatId
   */
  keep(lastContact, seatId) {
    for (const [{ path }, { content, versions, changed }] of this.documents) {
      if (changed > lastContact - DOUBTFUL_MS) {
        localStorage.setItem(this.tab + path, JSON.stringify({ path, content, versions, seatId }));
      }
    }
  }

  forget() {
    keysUnder(this.tab).forEach((key) => localStorage.removeItem(key));
  }

  /**
   * Gives the server what any tab of this browser has kept.
   *
   * @param {string | undefined} seatId
   */
  async recover(seatId) {
    for (const key of keysUnder(PREFIX)) {
      /** @type {Draft | null} */
      const draft = JSON.parse(localStorage.getItem(key) ?? "null");
      if (draft) await this.restore(draft, draft.seatId !== seatId);
      localStorage.removeItem(key);
    }
  }

  /**
   * @param {Draft} draft
   * @param {boolean} wasReset
   */
  async restore({ path, content, versions }, wasReset) {
    /** @type {{type: string, format: "json" | "text"}} */
    const kind = content.cells ? { type: "notebook", format: "json" } : { type: "file", format: "text" };
    const saved = await this.contents.get(path, { ...kind, content: true }).then(
      (file) => file.content,
      () => undefined,
    );
    const version = saved === undefined ? NaN : fingerprintOf(saved);
    if (version === fingerprintOf(content)) return;
    if (versions.includes(version) && !wasReset) {
      for (const cell of content.cells ?? []) {
        const { outputs, execution_count } =
          saved.cells.find((/** @type {any} */ old) => old.id === cell.id) ?? {};
        Object.assign(cell, outputs && cell.outputs ? { outputs, execution_count } : {});
      }
      await this.contents.save(path, { ...kind, content });
    } else {
      // Its folder may be gone, and two tabs with one text need only one copy.
      const mark = ` (recovered ${fingerprintOf(content).toString(16).slice(-4)})`;
      const copy = (saved === undefined ? path.replace(/.*\//, "") : path).replace(
        /(\.[^./]*)?$/,
        `${mark}$1`,
      );
      await this.contents.save(copy, { ...kind, content });
      this.tell(`${path} changed while this tab was away. What you had typed is kept as ${copy}.`);
    }
  }
}

/** @param {string} prefix */
function keysUnder(prefix) {
  return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
}
