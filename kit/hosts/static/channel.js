// The page's end of a widget's protocol. channel.py describes it.

const ACTIVITY_EVENT = "turnkit:activity";
const SAVE_VERSIONS_EVENT = "turnkit:save-versions";
const PENDING_FORMS_EVENT = "turnkit:pending-forms"; // `detail` is 1 on submission, -1 on delivery
const IDLE_DELAY_MS = 600;
const MIN_PROBE_DELAY_MS = 300;
const MAX_PROBE_DELAY_MS = 4000;
const MAX_UNANSWERED_PROBES = 10; // activity or a reconnection resets the count

const createToken = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// A request to one widget can update any other, so all of them check for lost updates afterwards.
const notifyActivity = () => dispatchEvent(new Event(ACTIVITY_EVENT));

// Call `callback` when activity has paused, and on reconnection. There is no periodic heartbeat,
// because it would keep an abandoned kernel from being culled.
function watchActivity({ model, signal }, callback) {
  let timer;
  function restartTimer() {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || callback(), IDLE_DELAY_MS);
  }
  const handleInput = ({ target }) => target.closest?.(".jupyter-widgets, .tk") && restartTimer();
  const handleStatus = (_, status) => status === "connected" && callback();
  addEventListener(ACTIVITY_EVENT, restartTimer, { signal });
  for (const type of ["click", "change"]) addEventListener(type, handleInput, { capture: true, signal });
  const statusChanged = model.widget_manager?.kernel?.connectionStatusChanged;
  statusChanged?.connect(handleStatus);
  signal.addEventListener("abort", () => statusChanged?.disconnect(handleStatus));
}

// `applyUpdate(update, {isSnapshot, previousVersion})` gets each version at most once, in ascending
// order, and can return false to reject a delta. `handleMessage()` follows every message received.
function openChannel({ model, signal, version = 0, applyUpdate, handleMessage, isDisplayed = () => true }) {
  const client = createToken();
  let requests = []; // not yet acknowledged
  let sequence = 0;
  let latestVersion = version;
  let probeCount = 0;
  let snapshotProbe = 0; // the unanswered probe that asked for a snapshot
  let checkProbe = 0; // the unanswered probe that followed activity
  let unansweredCount = 0;
  let timer = null;

  function transmit(content, header, buffers) {
    try {
      model.send({ ...content, channel: { client, ...header } }, undefined, buffers);
    } catch {} // a dead kernel throws, which counts as a lost message
  }

  function transmitRequest(request) {
    request.probeCount = probeCount;
    transmit(request.content, { sequence: request.sequence }, request.buffers);
  }

  const needsSnapshot = () => version < latestVersion && !snapshotProbe;

  function sendProbe() {
    const snapshot = needsSnapshot();
    probeCount += 1;
    unansweredCount += 1;
    if (snapshot) snapshotProbe = probeCount;
    transmit({}, { probe: probeCount, version, snapshot });
    scheduleProbe();
  }

  function scheduleProbe() {
    clearTimeout(timer);
    timer = null;
    const isWaiting = requests.length || checkProbe || version < latestVersion;
    if (!isWaiting || unansweredCount >= MAX_UNANSWERED_PROBES) return;
    const delay = Math.min(MIN_PROBE_DELAY_MS * 1.6 ** unansweredCount, MAX_PROBE_DELAY_MS);
    timer = setTimeout(() => signal.aborted || sendProbe(), delay);
  }

  function handleAcknowledgement({ acknowledged, probe = 0, version: replyVersion }) {
    if (probe >= snapshotProbe) snapshotProbe = 0;
    if (probe >= checkProbe) checkProbe = 0;
    // A request that was sent before the probe, and that the kernel has not seen, was lost.
    for (const request of requests)
      if (request.sequence > acknowledged && request.probeCount < probe) transmitRequest(request);
    if (replyVersion > version) return; // a request is complete only when its effect has arrived
    for (const request of requests) if (request.sequence <= acknowledged) request.resolve();
    requests = requests.filter((request) => request.sequence > acknowledged);
  }

  function receiveMessage(message) {
    const isSnapshot = message.base === null;
    latestVersion = Math.max(latestVersion, message.version);
    if (message.version > version && (isSnapshot || message.base === version)) {
      const isApplied = applyUpdate(message.update, { isSnapshot, previousVersion: version }) !== false;
      if (isApplied) version = message.version;
    }
    if (message.client === client) handleAcknowledgement(message);
    unansweredCount = 0;
    if (needsSnapshot()) sendProbe();
    else scheduleProbe();
    handleMessage?.();
  }

  model.on("msg:custom", receiveMessage);
  watchActivity({ model, signal }, () => {
    if (!isDisplayed()) return; // a notebook keeps the models of every earlier run of a cell
    unansweredCount = 0;
    checkProbe = probeCount + 1;
    sendProbe();
  });

  return {
    receiveMessage,
    hasRequests: () => requests.length > 0,
    isBehind: () => version < latestVersion,
    // Resolves once the kernel has handled `content` and the resulting update has been applied.
    sendRequest: (content, buffers) =>
      new Promise((resolve) => {
        requests.push({ content, buffers, resolve, sequence: ++sequence });
        transmitRequest(requests.at(-1));
        unansweredCount = 0;
        if (!timer) scheduleProbe();
      }),
    expectVersion(expectedVersion) {
      if (expectedVersion <= latestVersion) return;
      latestVersion = expectedVersion;
      if (needsSnapshot()) sendProbe();
    },
  };
}
