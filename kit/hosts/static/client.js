// Shows HTML made in Python and reports clicks. It knows no rules. widget.py lists its parts.
//
// data-do="x" on a button, slider or form calls the widget's do_x. data-free marks one whose
// meaning does not depend on the position, so every repeat counts.
// data-arrive scrolls a new element into view: "look", "focus" or, to the top, "top".
// data-reveal="selector" on a button scrolls the next match below this widget into view.

// The state that all views of one model share. `events` fires "view" and "message".
function connectModel({ model, signal }) {
  const state = { view: model.get("view"), events: new EventTarget(), viewCount: 0 };
  const announceSaves = () => dispatchEvent(new CustomEvent(SAVE_VERSIONS_EVENT, { detail: state.view.saves }));
  state.channel = openChannel({
    model,
    signal,
    version: state.view.version,
    isDisplayed: () => state.viewCount > 0,
    // In a delta, a number stands for the line with that index in the previous view.
    applyUpdate(update) {
      const lines = update.lines.map((line) => (typeof line === "number" ? state.view.lines[line] : line));
      state.view = { ...update, lines };
      model.set("view", state.view); // for a notebook that saves its widgets' state
      announceSaves();
      state.events.dispatchEvent(new Event("view"));
    },
    handleMessage: () => state.events.dispatchEvent(new Event("message")),
  });
  model.on("change:view", () => {
    const view = model.get("view");
    if (view !== state.view) state.channel.receiveMessage({ version: view.version, base: null, update: view });
  });
  announceSaves();
  return state;
}

function render({ model, el, signal }, state) {
  const { channel, events } = state;
  state.viewCount += 1;
  el.classList.add("tk-host");
  const container = el.appendChild(document.createElement("div"));
  const connection = watchConnection({ model, el, signal });
  const patchLines = createPatcher(container);
  const panels = createPanels(container);
  const playback = createPlayback(container, () => fitBoard(container, false));
  const progress = createProgressStore(container);
  const revealedElements = new WeakSet();
  let renderedRevision = state.view.revision;
  let isProgressLoaded = false;
  let isUserAction = false;
  signal.addEventListener("abort", () => {
    state.viewCount -= 1;
    playback.stopPlayback();
  });

  function renderView() {
    const hadFocus = container.contains(document.activeElement);
    const { lines, revision } = state.view;
    playback.stopPlayback();
    panels.preserveDuring(() => patchLines(lines), revision !== renderedRevision);
    renderedRevision = revision;
    playback.playNewEvents();
    if (!channel.hasRequests()) resetSliders();
    if (hadFocus) restoreFocus();
    revealNewElements(isUserAction);
    requestAnimationFrame(fitBoard.bind(null, container, isUserAction));
  }

  function restoreFocus() {
    const { activeElement } = document;
    if (container.contains(activeElement) && !activeElement.closest("[inert], .tk-popup:not([open])")) return;
    const selectors = [".tk-past .primary", ".tk-actions input", ".tk-actions .tk-option:not(.refused)", "button"];
    selectors.map((selector) => container.querySelector(selector)).find(Boolean)?.focus({ preventScroll: true });
  }

  function revealNewElements(shouldScroll) {
    for (const element of container.querySelectorAll("[data-arrive]")) {
      if (revealedElements.has(element)) continue;
      revealedElements.add(element);
      if (!shouldScroll) continue;
      if (element.dataset.arrive !== "look") element.focus({ preventScroll: true });
      element.scrollIntoView({ block: element.dataset.arrive === "top" ? "start" : "nearest" });
    }
  }

  async function recallProgress() {
    await sendAction({ dataset: { do: "recall", free: "" } }, { fields: progress.loadProgress() });
    const isFirstRecall = !isProgressLoaded;
    isProgressLoaded = true;
    progress.saveProgress();
    if (isFirstRecall && document.body.dataset.voila) fitBoard(container, true);
  }

  function resetSliders() {
    for (const slider of container.querySelectorAll("[type=range]")) slider.value = slider.defaultValue;
  }

  function sendAction(control, extraFields) {
    connection.expectReply();
    isUserAction = control instanceof Element;
    const { do: action, option, value } = control.dataset;
    const revision = "free" in control.dataset ? null : state.view.revision;
    return channel.sendRequest({ do: action, value: option ?? value ?? "", revision, ...extraFields }).then(notifyActivity);
  }

  // The reply resets the form, so nothing more can be typed into it until then.
  async function submitForm(form, submitter) {
    const fields = Object.fromEntries(new FormData(form, submitter));
    const inputs = form.querySelectorAll("input, textarea");
    function setPending(isPending) {
      for (const input of inputs) input.readOnly = isPending;
      dispatchEvent(new CustomEvent(PENDING_FORMS_EVENT, { detail: isPending ? 1 : -1 }));
    }
    setPending(true);
    await sendAction(form, { fields });
    setPending(false);
  }

  function revealElement(selector) {
    const isBelow = (other) => el.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
    [...document.querySelectorAll(selector)].find(isBelow)?.scrollIntoView({ block: "nearest" });
  }

  // Any message, such as progress during long work, restarts the watchdog.
  function handleMessage() {
    connection.handleMessage();
    isUserAction &&= channel.hasRequests();
    if (isProgressLoaded) progress.saveProgress();
    if (channel.hasRequests()) connection.expectReply();
    else resetSliders();
  }

  // A quick second click counts only on the same option of the same question, or on a free control.
  let isRepeatClick = false;
  let lastClick = { reply: null };
  const getQuestion = () => container.querySelector("[data-question]")?.dataset.question;

  async function clickButton(button) {
    const { option, reveal } = button.dataset;
    const question = getQuestion();
    if (!("free" in button.dataset) && (isRepeatClick || (option && channel.hasRequests()))) {
      const isSameOption = option && option === lastClick.option;
      if (isRepeatClick && !isSameOption) return;
      const expectedQuestion = isRepeatClick ? lastClick.question : question;
      for (let reply; reply !== lastClick.reply; ) await (reply = lastClick.reply);
      if (getQuestion() !== expectedQuestion || !button.isConnected || button.ariaDisabled) return;
    }
    // A refused option is still sent, so that the reply shows the reason.
    if (button.ariaDisabled === "true" && !option) return;
    const step = { back: -1, next: 1 }[button.dataset.do];
    const eventIndex = step && playback.findAdjacentIndex(step);
    const reply = sendAction(button, eventIndex ? { do: "look", value: String(eventIndex) } : {});
    lastClick = { option, question, reply };
    button.setAttribute("data-sent", ""); // feedback while a distant kernel answers
    await reply;
    button.removeAttribute("data-sent");
    if (reveal) revealElement(reveal);
    if (button.dataset.do === "write") container.querySelector(":not([hidden]) > .tk-writer input")?.focus();
  }

  container.addEventListener("click", ({ target, detail }) => {
    isRepeatClick = detail > 1;
    const button = panels.findTargetOption(target) ?? target.closest("button");
    const { dataset } = button ?? { dataset: {} };
    if ("open" in dataset) {
      if (isRepeatClick && lastClick.option) return;
      lastClick = { reply: lastClick.reply };
      if (dataset.action) playback.stopPlayback();
      return panels.togglePanel(dataset.open);
    }
    if (["menu", "contents"].includes(panels.getOpenName()) && !("free" in dataset)) panels.openPanel("");
    if (!button && target.closest(".tk-verdict")) playback.finishPlayback();
    if ("print" in dataset) print();
    if ("copy" in dataset) copyLink(button);
    if ("playback" in dataset) playback.togglePlayback();
    if (dataset.do) clickButton(button);
  });
  container.addEventListener("input", ({ target }) => {
    if (target.dataset.do) sendAction(target, { value: target.value });
  });
  container.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!channel.hasRequests() && !isRepeatClick) submitForm(event.target, event.submitter);
  });
  container.addEventListener("keydown", (event) => {
    isRepeatClick = false;
    if (event.key === "Escape") panels.openPanel("");
    if (event.repeat && event.key === "Enter" && event.target.matches(".tk-option")) event.preventDefault();
  });
  // JupyterLab must ignore shortcuts in this widget, except the one that saves the notebook.
  addEventListener("keydown", suppressShortcuts, { capture: true, signal });
  function suppressShortcuts({ key, ctrlKey, metaKey }) {
    el.toggleAttribute("data-lm-suppress-shortcuts", !(key === "s" && (ctrlKey || metaKey)));
  }

  const resizeObserver = new ResizeObserver(() => requestAnimationFrame(() => fitBoard(container, false)));
  resizeObserver.observe(container);
  signal.addEventListener("abort", () => resizeObserver.disconnect());
  events.addEventListener("view", renderView, { signal });
  events.addEventListener("message", handleMessage, { signal });
  renderView();
  if (model.get("stores_progress")) {
    recallProgress();
    addEventListener("hashchange", recallProgress, { signal });
  }
}

export default () => {
  let state;
  return {
    initialize: (context) => void (state = connectModel(context)),
    render: (context) => render(context, state),
  };
};
