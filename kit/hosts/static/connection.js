// Detects a lost connection or kernel, shows one notice for the page, and recovers. It follows channel.js.
//
// A widget's state is "connected", "slow" (a reply is overdue), "offline" (the kernel is unreachable)
// or "stopped" (the process that held the widget has ended). Nothing is polled while all widgets are
// connected or while the page is hidden, so that an abandoned kernel is still culled.

const REPLY_TIMEOUT_MS = 4000;
const KERNEL_CHECK_TIMEOUT_MS = 3000;
const KERNEL_CHECK_INTERVAL_MS = 1500;
const RECONNECT_TIMEOUT_MS = 10_000;
const UNLOAD_TIMEOUT_MS = 15_000; // a page that outlasts this had its navigation cancelled
const PRESENCE_TIMEOUT_MS = 300_000; // shorter than any cull_idle_timeout, so culling never causes a reload

const VOILA_NOTICES = {
  slow: ["Still working on it…", "This can take a little while."],
  offline: ["Connection lost.", "Check your network, and that Turnkit is running. This page keeps trying."],
  stopped: ["This page has stopped.", "Reload it to go on."],
  unsaved: ["This page has stopped.", "Copy or download anything that you want to keep, then reload."],
  reloading: ["This page has stopped.", "Reloading it for you…"],
};
const NOTEBOOK_NOTICES = {
  slow: ["Waiting for Python…", "It may be busy. If it never answers, interrupt it and run the cell again."],
  offline: ["Connection to Jupyter lost.", "Trying to reconnect. If the server was restarted, run the cell again."],
  stopped: ["This widget’s kernel has stopped.", "Copy any text that you have typed, then run the cell again."],
};

// Resolves to the value of `promise`, or to null if it rejects or takes more than `timeoutMs`.
const awaitWithTimeout = (promise, timeoutMs) =>
  Promise.race([promise.catch(() => null), new Promise((resolve) => setTimeout(resolve, timeoutMs, null))]);

// Follows one kernel process through JupyterLab's `kernel` connection, which can outlive it.
class KernelMonitor {
  state = "connected";
  isServerUp = true;
  #sessionId = null; // differs for each process, so it reveals a restart during an outage

  constructor(kernel, handleChange) {
    Object.assign(this, { kernel, handleChange });
    if (kernel.isDisposed) this.state = "stopped";
    else kernel.requestKernelInfo().catch(() => {});
    kernel.disposed.connect(() => this.#setState("stopped"));
    kernel.statusChanged.connect((_, status) => status.endsWith("restarting") && this.#setState("stopped"));
    kernel.connectionStatusChanged.connect(handleChange);
    kernel.anyMessage.connect((_, { direction, msg }) => direction === "recv" && this.#inspectHeader(msg.header));
  }

  #setState(state) {
    if (this.state === state || this.state === "stopped") return;
    this.state = state;
    if (state === "connected") notifyActivity(); // each channel retransmits its requests
    this.handleChange();
  }

  #inspectHeader({ msg_type: type, session }) {
    const isRestarted = type === "kernel_info_reply" && session !== (this.#sessionId ??= session);
    if (isRestarted || type === "shutdown_reply") this.#setState("stopped");
    else if (type === "kernel_info_reply" || type === "comm_msg") this.#setState("connected");
  }

  // Resolves to the server's execution_state for the kernel, or to null if something else answers.
  async #fetchExecutionState() {
    const { baseUrl, token } = this.kernel.serverSettings;
    const response = await fetch(`${baseUrl.replace(/\/$/, "")}/api/kernels/${this.kernel.id}?no_track_activity=1`, {
      cache: "no-store",
      headers: token ? { Authorization: `token ${token}` } : {},
      signal: AbortSignal.timeout(KERNEL_CHECK_TIMEOUT_MS),
    });
    const body = await response.json();
    if (response.ok) return body.execution_state;
    return response.status === 404 && body.message.includes(this.kernel.id) ? "dead" : null;
  }

  // The control channel answers while the shell is busy, and this type of message does not delay culling.
  async #pingKernel() {
    const header = { msg_id: createToken(), msg_type: "kernel_info_request", session: this.kernel.clientId };
    Object.assign(header, { date: new Date().toISOString(), username: "", version: "5.3" });
    const message = { channel: "control", header, parent_header: {}, metadata: {}, content: {}, buffers: [] };
    return this.kernel.sendControlMessage(message, true).done;
  }

  // JupyterLab's client waits up to a minute between attempts, gives up after seven, and does not
  // notice a half-open socket. So this reconnects as soon as the server has the kernel.
  async checkKernel() {
    const executionState = await this.#fetchExecutionState().catch(() => null);
    this.isServerUp = Boolean(executionState);
    if (executionState === "dead") this.#setState("stopped");
    if (this.state === "stopped") return;
    const isReachable =
      this.kernel.connectionStatus === "connected" &&
      (executionState === "busy" || (await awaitWithTimeout(this.#pingKernel(), KERNEL_CHECK_TIMEOUT_MS)));
    this.#setState(isReachable ? "connected" : "offline");
    if (this.state === "offline" && this.isServerUp) await awaitWithTimeout(this.kernel.reconnect(), RECONNECT_TIMEOUT_MS);
  }
}

// Decides whether a Voila page may reload without asking.
class ReloadPolicy {
  #editedFields = new Set();
  #isBalanceEdited = false;
  // A reload is no evidence of a visitor, so one automatic reload never leads to another.
  #presenceTime = performance.getEntriesByType("navigation")[0]?.type === "reload" ? -Infinity : Date.now();

  constructor() {
    for (const type of ["input", "submit"]) addEventListener(type, (event) => this.#recordEdit(event), true);
  }

  #recordEdit({ type, target }) {
    if (target.closest(".tk-balance")) this.#isBalanceEdited = true; // its form and results are never stored
    if (type === "input" && !target.matches("[data-do], [type=file]")) this.#editedFields.add(target);
    for (const field of this.#editedFields) if (!field.isConnected) this.#editedFields.delete(field);
  }

  recordPresence() {
    this.#presenceTime = Date.now();
  }

  hasUnsavedWork() {
    // A stock widget does not keep its stored value in `defaultValue`, so any edit to one counts.
    const isEdited = (field) => field.isConnected && (!field.closest(".tk-host") || field.value !== field.defaultValue);
    const isUnsaved = (status) => !status.textContent.includes("is saved in this browser");
    return (
      this.#isBalanceEdited ||
      [...this.#editedFields].some(isEdited) ||
      [...document.querySelectorAll(".tk-kept:not([hidden])")].some(isUnsaved)
    );
  }

  allowsReload() {
    return !document.hidden && Date.now() - this.#presenceTime < PRESENCE_TIMEOUT_MS && !this.hasUnsavedWork();
  }
}

// The page's one notice. In Voila it is at the top of the viewport; in a notebook it follows a widget.
class ConnectionNotice {
  #element = Object.assign(document.createElement("div"), { className: "tk-lost" });
  #anchor = null;
  #observer = new IntersectionObserver(() => this.#updatePosition());

  constructor(isVoila, handleButton) {
    this.isVoila = isVoila;
    this.#element.innerHTML = `<p role="alert"></p><button type="button">${isVoila ? "Reload" : "Close"}</button>`;
    this.#element.lastChild.onclick = handleButton;
    for (const type of ["scroll", "resize"]) addEventListener(type, () => this.#updatePosition(), true);
  }

  showMessage(key, anchor) {
    if (!this.#element.isConnected) document.body.prepend(this.#element);
    if (this.#element.dataset.notice !== key) {
      const [heading, advice] = (this.isVoila ? VOILA_NOTICES : NOTEBOOK_NOTICES)[key];
      this.#element.dataset.notice = key;
      this.#element.firstChild.innerHTML = `<b>${heading}</b> ${advice}`;
    }
    if (!this.isVoila) this.#setAnchor(anchor);
  }

  hideMessage() {
    this.#element.remove();
    this.#setAnchor(null);
  }

  #setAnchor(anchor) {
    this.#anchor = anchor;
    this.#observer.disconnect();
    if (anchor) this.#observer.observe(anchor);
    this.#updatePosition();
  }

  // Align the notice with the top of the anchor, clamped to the visible part of its notebook.
  #updatePosition() {
    if (!this.#anchor) return;
    const panel = this.#anchor.closest(".jp-WindowedPanel-outer");
    const bounds = panel?.getBoundingClientRect() ?? new DOMRect(0, 0, innerWidth, innerHeight);
    this.#element.hidden = panel?.checkVisibility?.({ visibilityProperty: true }) === false;
    const { top, left, width } = this.#anchor.getBoundingClientRect();
    const { offsetWidth, offsetHeight, style } = this.#element;
    const clamp = (value, minimum, maximum) => `${Math.max(minimum + 8, Math.min(value, maximum - 8))}px`;
    style.top = clamp(top, bounds.top, Math.min(bounds.bottom, innerHeight) - offsetHeight);
    style.left = clamp(left + (width - offsetWidth) / 2, 0, innerWidth - offsetWidth);
  }
}

// Holds every widget view of the page, schedules the checks, and renders their outcome.
class ConnectionSupervisor {
  #views = new Set(); // each is {el, monitor, isOverdue, isDismissed}
  #monitors = new WeakMap(); // by kernel connection
  #isVoila = Boolean(document.body.dataset.voila);
  #policy = this.#isVoila ? new ReloadPolicy() : null;
  #notice = new ConnectionNotice(this.#isVoila, () => (this.#isVoila ? location.reload() : this.#dismissNotice()));
  #clickedView = null;
  #isChecking = false;
  #isReloadAnnounced = false;
  #unloadDeadline = 0;
  #timer = null;

  constructor() {
    const handleReturn = () => {
      if (document.hidden) return;
      this.#policy?.recordPresence();
      this.#scheduleCheck(0);
    };
    document.addEventListener("visibilitychange", handleReturn);
    addEventListener("pageshow", ({ persisted }) => {
      this.#unloadDeadline = 0;
      if (persisted) handleReturn();
    });
    for (const type of ["online", "offline"]) addEventListener(type, () => this.#scheduleCheck(0));
    for (const type of ["click", "keydown"]) addEventListener(type, () => this.#policy?.recordPresence(), true);
    // Voila stops the kernel on this event. A reload then would cancel the visitor's navigation.
    if (this.#isVoila) addEventListener("beforeunload", () => (this.#unloadDeadline = Date.now() + UNLOAD_TIMEOUT_MS), true);
  }

  // `kernel` is undefined in a host that does not expose it, where only "slow" can be detected.
  addView(el, kernel, signal) {
    const view = { el, monitor: kernel?.anyMessage && this.#getMonitor(kernel), isOverdue: false, isDismissed: false };
    this.#views.add(view);
    signal.addEventListener("abort", () => {
      this.#views.delete(view);
      this.#renderState();
    });
    // In a notebook, a new view means that the visitor has run a cell again.
    if (!this.#isVoila) for (const other of this.#views) other.isDismissed ||= this.#getState(other) === "stopped";
    this.#renderState();
    return view;
  }

  handleRequest(view) {
    this.#clickedView = view;
    if (this.#getState(view) === "connected") return;
    view.isDismissed = false;
    this.#handleChange();
  }

  setOverdue(view, isOverdue) {
    if (view.isOverdue === isOverdue) return;
    view.isOverdue = isOverdue;
    this.#renderState();
    if (isOverdue) this.#scheduleCheck(0);
  }

  #getMonitor(kernel) {
    const state = this.#monitors.get(kernel)?.state;
    if (!state || (state === "stopped" && !this.#isVoila))
      this.#monitors.set(kernel, new KernelMonitor(kernel, () => this.#handleChange()));
    return this.#monitors.get(kernel);
  }

  #getState(view) {
    const { el, monitor, isOverdue } = view;
    if (monitor && monitor.state !== "connected") return monitor.state;
    // ipywidgets sets this class on a view that was restored from a notebook's saved state.
    if (view === this.#clickedView && el.classList.contains("jupyter-widgets-disconnected")) return "stopped";
    return isOverdue ? "slow" : "connected";
  }

  // Prefer the view that was clicked last, then one in the viewport.
  #findAffectedView() {
    const views = [...this.#views].filter((view) => this.#getState(view) !== "connected" && !view.isDismissed && view.el.isConnected);
    const isInViewport = ({ top, bottom }) => bottom > 0 && top < innerHeight;
    if (views.includes(this.#clickedView)) return this.#clickedView;
    return views.find(({ el }) => isInViewport(el.getBoundingClientRect())) ?? views[0];
  }

  #dismissNotice() {
    for (const view of this.#views) view.isDismissed = true;
    this.#renderState();
  }

  // The delay lets a brief disconnection end with no notice.
  #handleChange() {
    this.#renderState();
    if (!this.#timer) this.#scheduleCheck(KERNEL_CHECK_INTERVAL_MS);
  }

  #scheduleCheck(delayMs) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#checkKernels(), delayMs);
  }

  async #checkKernels() {
    this.#timer = null;
    if (document.hidden) return;
    if (this.#isChecking || Date.now() < this.#unloadDeadline) return this.#scheduleCheck(KERNEL_CHECK_INTERVAL_MS);
    // A notebook cannot recover a stopped kernel, but Voila can once the server answers.
    const isRecoverable = (monitor) => monitor && (this.#isVoila || monitor.state !== "stopped");
    const monitors = [...new Set([...this.#views].map((view) => view.monitor).filter(isRecoverable))];
    this.#isChecking = true;
    await Promise.allSettled(monitors.map((monitor) => monitor.checkKernel()));
    this.#isChecking = false;

    const isReplaceable = ({ state, isServerUp }) => state === "stopped" && isServerUp;
    const shouldReload = monitors.some(isReplaceable) && this.#policy?.allowsReload() && Date.now() >= this.#unloadDeadline;
    // One check announces the reload and the next performs it, so a server that is exiting causes none.
    if (shouldReload && this.#isReloadAnnounced) return location.reload();
    this.#isReloadAnnounced = shouldReload;
    this.#renderState();
    const isUnresolved = (view) => view.monitor && ["slow", "offline"].includes(this.#selectMessage(view));
    if (shouldReload || [...this.#views].some(isUnresolved)) this.#scheduleCheck(KERNEL_CHECK_INTERVAL_MS);
  }

  #selectMessage(view) {
    const state = this.#getState(view);
    if (!this.#isVoila || state !== "stopped") return state;
    if (!view.monitor?.isServerUp) return "offline";
    if (this.#policy.hasUnsavedWork()) return "unsaved";
    return this.#isReloadAnnounced ? "reloading" : "stopped";
  }

  #renderState() {
    if (Date.now() < this.#unloadDeadline) return;
    const isUnreachable = (view) => ["offline", "stopped"].includes(this.#getState(view));
    for (const view of this.#views) {
      view.el.classList.toggle("tk-unreachable", isUnreachable(view));
      view.isDismissed &&= this.#getState(view) !== "connected";
    }
    const view = this.#findAffectedView();
    if (this.#isVoila) document.body.classList.toggle("tk-page-unreachable", Boolean(view) && isUnreachable(view));
    if (view) this.#notice.showMessage(this.#selectMessage(view), view.el);
    else this.#notice.hideMessage();
  }
}

// Call `expectReply` when a request is sent, and `handleMessage` when any message arrives, followed
// by `expectReply` if a request is still pending. `el` is aria-busy in between.
function watchConnection({ model, el, signal }) {
  // Each widget evaluates its own copy of this module, so the page's supervisor is a global.
  const supervisor = (globalThis[Symbol.for("turnkit.connection")] ??= new ConnectionSupervisor());
  const view = supervisor.addView(el, model.widget_manager?.kernel, signal);
  let watchdog = null;
  return {
    expectReply() {
      el.ariaBusy = "true";
      watchdog ??= setTimeout(() => supervisor.setOverdue(view, true), REPLY_TIMEOUT_MS);
      supervisor.handleRequest(view);
    },
    handleMessage() {
      clearTimeout(watchdog);
      watchdog = el.ariaBusy = null;
      supervisor.setOverdue(view, false);
    },
  };
}
