// Playtests in this browser's IndexedDB. It follows channel.js.
//
// A playtest is a row in "playtests", and its text is in "pieces", of which a save writes only the
// new ones. A row describes the latest version, and its `previous` member the one before. Each
// write is one transaction, so a full store leaves both intact. If the row's stamp shows that
// another tab has written to it, the write goes to a new row.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

// CRC-32 of the UTF-8 encoding, as zlib computes it. crypto.subtle is absent over plain HTTP.
function computeChecksum(text) {
  const bytes = new TextEncoder().encode(text);
  let crc = -1;
  for (let index = 0; index < bytes.length; index++) crc = CRC_TABLE[(crc ^ bytes[index]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

// Turnkit 0.1.0 stored no checksums, and left the writer out of a piece's key.
const getPieceKey = (id, { writer, checksums }, number) => (checksums ? [id, writer, number] : [id, number]);

const awaitRequest = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let connection = null;
function openDatabase() {
  const request = indexedDB.open("turnkit", 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("playtests", { keyPath: "id" });
    request.result.createObjectStore("pieces");
  };
  return awaitRequest(request);
}

async function runTransaction(mode, callback) {
  try {
    const transaction = (await (connection ??= openDatabase())).transaction(["playtests", "pieces"], mode);
    const completion = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    const result = callback(transaction.objectStore("playtests"), transaction.objectStore("pieces"));
    result.catch(() => transaction.error ?? transaction.abort());
    return (await Promise.all([result, completion]))[0];
  } catch (error) {
    connection = null; // a phone may close it while the page is suspended
    throw error;
  }
}

const listRows = async () =>
  (await runTransaction("readonly", (rows) => awaitRequest(rows.getAll()))).sort((a, b) => b.time - a.time);

// Resolves to the row and the texts of both versions, with null for a missing or corrupt piece.
const readPlaytest = (id) =>
  runTransaction("readonly", async (rows, pieces) => {
    const row = await awaitRequest(rows.get(id));
    if (!row) throw new Error("the playtest was deleted in another tab.");
    async function readPiece(version, index) {
      const text = await awaitRequest(pieces.get(getPieceKey(id, version, version.order[index])));
      const isIntact = typeof text === "string" && (!version.checksums || computeChecksum(text) === version.checksums[index]);
      return isIntact ? text : null;
    }
    const readTexts = (version) => version && Promise.all(version.order.map((_, index) => readPiece(version, index)));
    const texts = await readTexts(row);
    return { row, texts, previousTexts: texts.includes(null) ? await readTexts(row.previous) : null };
  });

const deletePlaytest = (id) =>
  runTransaction("readwrite", async (rows, pieces) => [rows.delete(id), pieces.delete(IDBKeyRange.bound([id], [id, []]))]);

const markRowDownloaded = (id, stamp) =>
  runTransaction("readwrite", async (rows) => {
    const row = await awaitRequest(rows.get(id));
    if (row?.stamp === stamp) rows.put({ ...row, downloaded: true });
  });

// Store `save`, and resolve to its row. `target` is the row last read or written, if any.
const writePlaytest = (save, target) =>
  runTransaction("readwrite", async (rows, pieces) => {
    const { writer, version, about, order, checksums, downloaded } = save;
    // A kernel can outlive its page, so an earlier page may have made this writer's row.
    let row = target?.writer === writer ? null : (await awaitRequest(rows.getAll())).find((other) => other.writer === writer);
    row ??= target && (await awaitRequest(rows.get(target.id)));
    let copied = row?.writer === writer && row.copied;
    if (row && row.writer !== writer && row.stamp !== target.stamp) [row, copied] = [null, true];
    if (row && (row.writer === writer ? row.version >= version : save.unchanged)) return { ...row, copied };

    const id = row?.id ?? createToken();
    const { previous: expired, ...previous } = row ?? {};
    const next = { id, stamp: createToken(), writer, version, about, order, checksums, downloaded, copied, time: Date.now() };
    const collectNumbers = (owner, ...versions) => new Set(versions.flatMap((other) => (other?.writer === owner ? other.order : [])));
    for (const number of new Set(order).difference(collectNumbers(writer, row, expired)))
      pieces.put(save.pieces.get(number).text, getPieceKey(id, next, number));
    if (expired)
      for (const number of new Set(expired.order).difference(collectNumbers(expired.writer, row, next)))
        pieces.delete(getPieceKey(id, expired, number));
    rows.put(row ? { ...next, previous } : next);
    return next;
  });
