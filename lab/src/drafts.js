// What was typed as the connection broke, kept in the browser until the server is known to have it.

import { messageOf } from "./dom.js";
import { PageConfig } from "./jupyter.js";

/**
 * @typedef {object} Draft
 * @property {string} path
 * @property {any} content a file's text, or a notebook without its outputs
 * @property {number[]} versions the fingerprints of the texts that led to it
 * @property {string | undefined} seatId
 */

/** What was typed this long before the server's last answer has reached it. */
const DOUBTFUL_MS = 10_000;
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

/**
 * @param {any} content
 * @returns {{type: string, format: "json" | "text"}}
 */
function kindOf(content) {
  return content.cells ? { type: "notebook", format: "json" } : { type: "file", format: "text" };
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
   * Returns whether the browser had room.
   *
   * @param {number} lastContact when the server last answered
   * @param {string | undefined} seatId
   */
  keep(lastContact, seatId) {
    return [...this.documents]
      .filter(([, { changed }]) => changed > lastContact - DOUBTFUL_MS)
      .map(([{ path }, { content, versions }]) => {
        try {
          localStorage.setItem(this.tab + path, JSON.stringify({ path, content, versions, seatId }));
          return true;
        } catch {
          return false;
        }
      })
      .every(Boolean);
  }

  /** Drops this tab's drafts where the server has their text, or a later one. */
  async forgetSaved() {
    for (const [{ path }, { versions }] of this.documents) {
      /** @type {Draft | null} */
      const draft = JSON.parse(localStorage.getItem(this.tab + path) ?? "null");
      const saved = draft && (await this.fetch(draft));
      if (
        draft &&
        saved &&
        versions.lastIndexOf(fingerprintOf(saved)) >= versions.lastIndexOf(fingerprintOf(draft.content))
      ) {
        localStorage.removeItem(this.tab + path);
      }
    }
  }

  /** @param {Draft} draft */
  fetch({ path, content }) {
    return this.contents.get(path, { ...kindOf(content), content: true }).then(
      (file) => file.content,
      () => undefined,
    );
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
      try {
        if (draft) await this.restore(draft, draft.seatId !== seatId);
        localStorage.removeItem(key);
      } catch (error) {
        this.tell(`What you typed last in ${draft?.path} is still only in this browser. ${messageOf(error)}`);
      }
    }
  }

  /**
   * @param {Draft} draft
   * @param {boolean} wasReset
   */
  async restore(draft, wasReset) {
    const { path, content, versions } = draft;
    const kind = kindOf(content);
    const saved = await this.fetch(draft);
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
