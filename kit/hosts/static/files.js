// Uploads and downloads. The page never names a path. It follows channel.js.

const PART_BYTES = 1_000_000; // a websocket silently drops a large message

function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const createButton = (label, onclick, properties) => createElement("button", { className: "tk-button", onclick, ...properties }, label);
const createNotice = (...children) => createElement("div", { className: "tk-notice", role: "alert" }, ...children);
const createParagraphs = (lines) => lines.map((line) => createElement("p", {}, line));

function downloadFile(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Opens the channel of an Upload widget. `status` is an element that reports on the latest upload.
// `applyUpdate` is called before the downloads of an update start, and can reject it.
function openTransfers({ model, signal, applyUpdate, handleDownload, handleMessage }) {
  const status = createElement("div", {});
  let outcome = null;
  const channel = openChannel({
    model,
    signal,
    handleMessage,
    applyUpdate(update, context) {
      if (applyUpdate?.(update, context) === false) return false;
      outcome = update.outcome ?? outcome;
      for (const download of update.downloads ?? []) {
        if (download.version <= context.previousVersion) continue;
        downloadFile(download.name, [download.text]);
        handleDownload?.(download);
      }
    },
  });

  async function sendFile(name, file, options) {
    const maxBytes = model.get("max_bytes");
    const formatSize = (bytes) => `${(bytes / 1e6).toLocaleString("en", { maximumFractionDigits: 1 })} MB`;
    if (file.size > maxBytes)
      return { error: [`${name} is too large: it has ${formatSize(file.size)}, and the limit is ${formatSize(maxBytes)}.`] };
    const bytes = await file.arrayBuffer();
    const part = { do: "part", size: bytes.byteLength, name: name.slice(0, 200), upload_id: createToken(), ...options };
    const requests = [];
    for (let offset = 0; offset === 0 || offset < part.size; offset += PART_BYTES)
      requests.push(channel.sendRequest({ ...part, offset }, [bytes.slice(offset, offset + PART_BYTES)]));
    await Promise.all(requests);
    notifyActivity();
    if (outcome?.upload_id !== part.upload_id) throw new Error("another upload interrupted it.");
    return outcome;
  }

  // Resolves to `{error}` or `{report}`, each a list of lines.
  async function uploadFile(name, file, options = {}) {
    const progress = `Opening ${name}… If nothing happens, reload this page.`;
    status.replaceChildren(createElement("p", { className: "tk-quiet", role: "status" }, progress));
    const result = await sendFile(name, file, options).catch((error) => ({ error: [`${name} could not be sent: ${error.message}`] }));
    const lines = result.error ?? (options.purpose ? [] : result.report); // the caller reports on a stored playtest
    status.replaceChildren(...(lines.length ? [createNotice(...createParagraphs(lines))] : []));
    return result;
  }

  function createPicker() {
    const input = createElement("input", { type: "file", className: "unseen", ariaLabel: model.get("label") });
    input.onchange = () => {
      const [file] = input.files;
      if (file) uploadFile(file.name, file);
      input.value = ""; // so that the same file can be picked again
    };
    return createElement("label", { className: "tk-button tk-picker" }, model.get("label"), input);
  }

  return { channel, status, uploadFile, createPicker };
}
