// The status of the open playtest, the list of stored ones, and recovery. It follows saves.js.

const DRAFT_KEY = "turnkit-encounter";
const GAP_MARKER = "\n[missing piece]\n";

const formatTime = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
const createBold = (text) => createElement("b", {}, text);
const createQuiet = (text) => createElement("span", { className: "tk-quiet" }, text);

function createStore({ model, signal }) {
  const saves = new SaveQueue();
  const damagedIds = new Set();
  const [alerts, list] = [createElement("div", {}), createElement("div", {})];
  const statusText = createElement("p", { role: "status" });
  const downloadLink = createButton("Download", () => downloadLatest(saves.current), { className: "tk-link" });
  const statusLine = createElement("div", { className: "tk-kept", hidden: true }, statusText, downloadLink);
  let storageProblem = "";
  let renderedAlerts = "";
  let renderedStatus = "";
  let jobs = Promise.resolve();
  let pendingFormCount = 0;
  const deletions = new BroadcastChannel("turnkit-deletions"); // of row ids, to the other tabs

  const { channel, status, uploadFile, createPicker } = openTransfers({
    model,
    signal,
    handleMessage: renderStatus,
    applyUpdate(update, { isSnapshot, previousVersion }) {
      const isNew = (item) => item?.version > previousVersion;
      for (const save of update.saves?.filter(isNew) ?? []) {
        if (!saves.addSave(save) && !isSnapshot) return false;
        runJob(writeSaves);
      }
      // The form is this tab's own. A new tab starts from the one edited last.
      if (isNew(update.draft))
        runJob(() => [sessionStorage, localStorage].forEach((storage) => storage.setItem(DRAFT_KEY, update.draft.text)));
    },
    handleDownload: ({ whole, version }) => whole && saves.current?.save?.version < version && markDownloaded(saves.current),
  });

  // Storage jobs run one at a time, and a failure is shown at once.
  function runJob(job) {
    jobs = jobs.then(job).catch((error) => {
      const isFull = error?.name === "QuotaExceededError";
      storageProblem = isFull ? "This browser’s storage is full." : `This browser’s storage failed: ${error?.message}`;
    }).then(renderStatus);
  }

  async function writeSaves() {
    await saves.writeAll();
    storageProblem = "";
  }

  function markDownloaded(playtest) {
    playtest.downloaded = true;
    runJob(() => saves.isStored(playtest) && playtest.downloaded && markRowDownloaded(playtest.row.id, playtest.row.stamp));
  }

  // This needs no kernel, so it works when Python or the whole server has stopped.
  function downloadLatest(playtest) {
    const { about, order, pieces } = playtest.save;
    downloadFile(about.file, order.map((number) => pieces.get(number).text));
    if (!playtest.problem) markDownloaded(playtest);
  }

  function describeStatus(playtest) {
    if (playtest.problem || (storageProblem && saves.unsaved.has(playtest))) return "is not saved.";
    if (pendingFormCount || channel.isBehind() || saves.unsaved.has(playtest)) return "is saving to this browser…";
    return saves.isStored(playtest) ? "is saved in this browser." : "is not saved.";
  }

  function renderStatus() {
    const { current } = saves;
    statusLine.ariaBusy = channel.isBehind() || (saves.unsaved.size && !storageProblem) ? "true" : null;
    renderAlerts();
    if (!current) return;
    const isRisky = model.get("temporary") && !current.downloaded;
    const copyRemark = current.row?.copied ? " It was changed in another tab too, so this tab saves a copy of its own." : "";
    const description = describeStatus(current) + copyRemark;
    const state = JSON.stringify([current.title, description, isRisky, Boolean(current.save)]);
    if (state === renderedStatus) return;
    renderedStatus = state;
    const warning = isRisky ? createBold("Not downloaded yet. Binder forgets everything when your visit ends.") : "";
    statusText.replaceChildren(createBold(current.title), ` ${description} `, warning);
    statusLine.classList.toggle("risky", isRisky);
    statusLine.hidden = false;
    downloadLink.hidden = !current.save;
  }

  function renderAlerts() {
    const unsaved = storageProblem ? [...saves.unsaved] : [];
    const recordProblem = saves.current?.problem ?? "";
    const state = JSON.stringify([storageProblem, recordProblem, unsaved.map(({ writer }) => writer)]);
    if (state === renderedAlerts) return;
    renderedAlerts = state;
    const createAlert = (problem, advice, buttons = []) =>
      problem ? createNotice(createElement("p", {}, createBold(problem), ` ${advice}`), ...buttons) : "";
    const storageAdvice = unsaved.length ? "Your latest changes are not saved. Download them, or delete an old playtest under Open." : "";
    const buttons = unsaved.map((playtest) => createButton(`Download ${playtest.title}`, () => downloadLatest(playtest)));
    alerts.replaceChildren(
      createAlert(storageProblem, storageAdvice, buttons),
      createAlert(recordProblem, "Your latest changes are not saved. The last version that was saved is kept."),
    );
  }

  // The upload is not awaited, so that saves are written while the kernel loads it.
  async function openRow(id, purpose) {
    const stored = await readPlaytest(id);
    if (stored.texts.includes(null)) return offerRecovery(stored);
    uploadFile(stored.row.about.title, new Blob(stored.texts), { purpose, ticket: formatTicket(stored.row) })
      .then(({ error }) => error && offerRecovery(stored, error));
  }

  async function downloadRow(id) {
    const stored = await readPlaytest(id);
    if (stored.texts.includes(null)) offerRecovery(stored);
    else downloadFile(stored.row.about.file, stored.texts);
  }

  // Whatever is opened from here has no ticket, so it is saved to a new row.
  function offerRecovery({ row, texts, previousTexts }, errorLines = []) {
    const { title, file } = row.about;
    const remains = texts.map((text) => text ?? GAP_MARKER);
    function showNotice(heading, lines, ...actions) {
      const buttons = createElement("div", { className: "tk-buttons" }, ...actions,
        createButton("Download the remains", () => downloadFile(file.replace(/\.json$/, "-remains.txt"), remains)),
        createButton("Close", () => status.replaceChildren()));
      status.replaceChildren(createNotice(createElement("p", {}, createBold(heading)), ...createParagraphs(lines), buttons));
    }
    async function openCopy(parts, purpose, lines) {
      const { error, report } = await uploadFile(title, new Blob(parts), { purpose });
      if (error) showNotice(`${title} could not be recovered.`, error, purpose !== "recover" && recoverButton);
      else showNotice(`${title} was recovered as a new playtest.`, [...lines, ...report, "The damaged original is still under Open, unchanged."]);
    }
    const recoverButton = createButton("Recover what is left", () => openCopy(remains, "recover", []));
    const missingCount = texts.filter((text) => text === null).length;
    const lines = missingCount ? [`Missing or corrupt: ${missingCount} of its ${texts.length} pieces.`] : errorLines;
    const actions = [recoverButton];
    if (previousTexts?.includes(null) === false) {
      const version = `${row.previous.about.summary} · ${formatTime(row.previous.time)}`;
      const report = [`It is the previous version (${version}). The last change is missing.`];
      lines.push(`The version before its last change is intact: ${version}.`);
      actions.unshift(createButton("Open the previous version", () => openCopy(previousTexts, "open", report)));
    }
    actions[0].classList.add("primary");
    showNotice(missingCount ? `${title} is damaged in this browser’s storage.` : `${title} cannot be opened.`, lines, ...actions);
    if (missingCount) damagedIds.add(row.id);
    runJob(renderList);
  }

  function forgetRow(id) {
    if (id === saves.current?.row?.id) saves.current.row = null;
  }

  function createEntry({ id, about, time, copied }) {
    const isOpen = () => id === saves.current?.row?.id;
    const facts = [about.summary, formatTime(time), copied && "copied when two tabs changed it", damagedIds.has(id) && "damaged", isOpen() && "open now"];
    const createAction = (label, onclick) => createButton(label, onclick, { ariaLabel: `${label} ${about.title}` });
    async function deleteRow() {
      await deletePlaytest(id);
      forgetRow(id);
      deletions.postMessage(id);
    }
    return createElement("li", {},
      createElement("p", {}, createBold(about.title), createElement("br"), createQuiet(facts.filter(Boolean).join(" · "))),
      createElement("div", { className: "tk-buttons" },
        createAction("Open", () => runJob(() => openRow(id, "open"))),
        createAction("Download", () => runJob(() => downloadRow(id))),
        createAction("Delete", () => confirm(`Delete “${about.title}” from this browser? This cannot be undone.`) && [deleteRow, writeSaves, renderList].forEach(runJob)),
      ));
  }

  async function renderList() {
    if (!model.get("listing")) return list.replaceChildren();
    const entries = createElement("ul", { className: "tk-rows" });
    const createBox = (title, about, content) =>
      createElement("div", { className: "tk-box tk-panel" }, createElement("p", {}, createBold(title), createQuiet(` ${about}`)), content);
    list.replaceChildren(
      createBox("From a file", "A record, a report, an encounter or a spreadsheet. The playtest that is open now is kept.", createPicker()),
      createBox("In this browser", "Clearing the browser’s data deletes these, so download what matters.", entries),
    );
    const rows = await listRows();
    entries.append(...(rows.length ? rows.map(createEntry) : [createElement("li", {}, "No playtests yet.")]));
  }

  async function resumePlaytest() {
    if (saves.current) return;
    const rows = await listRows();
    const row = rows.find(({ id }) => id === sessionStorage.getItem(OPEN_KEY)) ?? rows[0];
    if (row) await openRow(row.id, "resume");
  }

  addEventListener(SAVE_VERSIONS_EVENT, ({ detail }) => {
    channel.expectVersion(detail[model.get("store_id")] ?? 0);
    renderStatus();
  }, { signal });
  addEventListener(PENDING_FORMS_EVENT, ({ detail }) => {
    pendingFormCount = Math.max(0, pendingFormCount + detail);
    renderStatus();
  }, { signal });
  deletions.onmessage = ({ data: id }) => [() => forgetRow(id), renderList].forEach(runJob);
  signal.addEventListener("abort", () => deletions.close());
  model.on("change:listing", () => runJob(renderList));
  runJob(() => {
    const draft = sessionStorage.getItem(DRAFT_KEY) ?? localStorage.getItem(DRAFT_KEY) ?? "";
    channel.sendRequest({ do: "hello", draft }).then(() => [notifyActivity(), runJob(resumePlaytest)]);
  });
  runJob(renderList);
  return [alerts, statusLine, status, list];
}

export default () => {
  let elements;
  return {
    initialize: (context) => void (elements = createStore(context)),
    render({ el }) {
      el.classList.add("tk-store");
      el.append(...elements);
    },
  };
};
