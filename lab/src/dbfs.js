// DBFS, through the HTTP service that Jupyter starts and guards. It needs no kernel.

import { element } from "./dom.js";
import { ServerConnection } from "./jupyter.js";

/** The most that the API takes at once. */
const BLOCK_BYTES = 1 << 20;

const settings = ServerConnection.makeSettings();

/**
 * @param {string} name a call of the DBFS API
 * @param {object} fields
 */
async function call(name, fields) {
  const request = { method: "POST", body: JSON.stringify(fields) };
  const response = await ServerConnection.makeRequest(
    `${settings.baseUrl}kiln/dbfs/${name}`,
    request,
    settings,
  );
  if (response.status === 404) {
    throw new Error("This Jupyter lacks Kiln's service. Run kiln install, and start it again.");
  }
  const answer = await response.json();
  if (answer.error_code || !response.ok) {
    throw new Error(answer.message, { cause: answer.error_code });
  }
  return answer;
}

/** @param {any} error */
function undefinedIfMissing(error) {
  if (error.cause !== "RESOURCE_DOES_NOT_EXIST") {
    throw error;
  }
  return undefined;
}

/**
 * Folders first. Undefined if there is no such folder.
 *
 * @param {string} path
 * @returns {Promise<Entry[] | undefined>}
 */
export async function list(path) {
  /** @type {any[] | undefined} */
  const files = (await call("list", { path }).catch(undefinedIfMissing))?.files;
  return files
    ?.map((file) => ({
      path: file.path,
      name: file.path.split("/").at(-1),
      isFolder: file.is_dir,
      size: file.file_size,
    }))
    .sort((a, b) => b.isFolder - a.isFolder);
}

/** @param {string} path */
export async function exists(path) {
  return Boolean(await call("get-status", { path }).catch(undefinedIfMissing));
}

/**
 * The start of a file, and whether that is all of it.
 *
 * @param {string} path
 * @param {number} length
 */
export async function head(path, length) {
  const { data } = await call("read", { path, length: length + 1 });
  const bytes = Uint8Array.from(atob(data), (char) => char.charCodeAt(0));
  const isCut = bytes.length > length;
  return { text: new TextDecoder().decode(bytes.subarray(0, length), { stream: isCut }), isCut };
}

/**
 * The file appears whole or not at all.
 *
 * @param {File} file
 * @param {string} path
 * @param {boolean} overwrite
 * @param {(bytes: number) => void} progress
 */
export async function upload(file, path, overwrite, progress) {
  // Before anything is made, since a dropped folder looks like a file until it is read.
  let data = await base64Of(file.size > 0 ? file.slice(0, BLOCK_BYTES) : file);
  const { handle } = await call("create", { path, overwrite });
  for (let sent = 0; sent < file.size; sent += BLOCK_BYTES) {
    progress(sent);
    const next = base64Of(file.slice(sent + BLOCK_BYTES, sent + 2 * BLOCK_BYTES));
    [data] = await Promise.all([next, call("add-block", { handle, data })]);
  }
  await call("close", { handle });
}

/** @param {string} path */
export function addressOf(path) {
  const names = path
    .replace(/^dbfs:/, "")
    .split("/")
    .map(encodeURIComponent)
    .join("/");
  const xsrf = /(?:^|; )_xsrf=([^;]*)/.exec(document.cookie)?.[1] ?? "";
  return `${settings.baseUrl}kiln/download${names}?_xsrf=${xsrf}`;
}

/**
 * The browser streams it to disk.
 *
 * @param {string} path
 * @param {string} name
 */
export async function downloadFile(path, name) {
  await call("get-status", { path });
  element("a", { href: addressOf(path), download: name }).click();
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",").at(-1)?.replace("data:", "") ?? "");
    reader.onerror = () => reject(new Error("It is a folder, or has changed since it was chosen."));
    reader.readAsDataURL(blob);
  });
}
