// Plays the new events of a view in order. The view already holds the final position, and input is
// never blocked: playback only overrides what the meters draw, through their CSS variables.
//
// Each .tk-event has data-effects: [the active character, [[character, meter, old, new], ...]].
// An empty meter name means that the character leaves the fight.

const PLAIN_EVENT_MS = 350;
const NOTABLE_EVENT_MS = 800; // a roll or a change
const MAX_PLAYBACK_MS = 7000;

// `onFinish` is called when playback ends or is skipped.
function createPlayback(container, onFinish) {
  const seenIndexes = new WeakMap(); // the last event's index, by .tk-events element
  let cleanups = [];
  let timer;
  let currentEvent = null;

  // Set an attribute, or a CSS variable, until playback stops.
  function override(element, name, value = "") {
    if (!element) return;
    const attribute = name.startsWith("--") ? "style" : name;
    const oldValue = element.getAttribute(attribute);
    if (attribute === "style") element.style.setProperty(name, value);
    else element.setAttribute(name, value);
    cleanups.push(() => (oldValue === null ? element.removeAttribute(attribute) : element.setAttribute(attribute, oldValue)));
  }

  function stopPlayback() {
    clearTimeout(timer);
    for (const cleanup of cleanups.reverse()) cleanup();
    cleanups = [];
    currentEvent = null;
  }

  function finishPlayback() {
    stopPlayback();
    onFinish();
  }

  function showChange([character, meterName, oldValue, newValue], isPlayed, isCurrent) {
    if (!meterName) {
      if (!isPlayed) override(container.querySelector(`.tk-who[aria-label="${CSS.escape(character)}"]`), "data-standing");
      return;
    }
    const meter = container.querySelector(`.tk-meter[aria-label="${CSS.escape(`${character}: ${meterName}`)}"]`);
    const value = isPlayed ? newValue : oldValue;
    override(meter, "--shown", value);
    override(meter, "--shown-before", isCurrent ? oldValue : value);
    override(meter?.querySelector(".tk-value"), "data-shown", value);
    if (isCurrent) override(meter, "data-delta", `${newValue > oldValue ? "+" : "−"}${Math.abs(newValue - oldValue)}`);
  }

  function showEvent(box, events, index, speed) {
    if (index === events.length) return finishPlayback();
    stopPlayback();
    const { element, active, duration } = events[index];
    currentEvent = element;
    override(box.closest(".tk"), "data-playing");
    override(element, "data-current");
    override(box.querySelector(".tk-stepper .tk-value"), "data-shown", Number(element.dataset.event) + 1);
    if (index + 1 < events.length) override(box.querySelector("[data-do=next]"), "aria-disabled", "false");
    if (active) override(container.querySelector(`.tk-who[aria-label="${CSS.escape(active)}"]`), "data-acting");
    // A meter shows its latest played change, or else the value before its earliest unplayed one.
    for (const { changes } of events.slice(index + 1).reverse()) for (const change of changes) showChange(change, false, false);
    for (const [offset, { changes }] of events.slice(0, index + 1).entries())
      for (const change of changes) showChange(change, true, offset === index);
    timer = setTimeout(() => showEvent(box, events, index + 1, speed), duration / speed);
  }

  function playEvents(box, afterIndex) {
    const events = [...box.querySelectorAll(".tk-event")]
      .filter((element) => Number(element.dataset.event) > afterIndex)
      .map((element) => {
        const [active, changes] = JSON.parse(element.dataset.effects);
        const isNotable = changes.length > 0 || element.firstElementChild.matches(".tk-dice");
        return { element, active, changes, duration: isNotable ? NOTABLE_EVENT_MS : PLAIN_EVENT_MS };
      });
    const totalDuration = events.reduce((sum, { duration }) => sum + duration, 0);
    showEvent(box, events, 0, Math.max(1, totalDuration / MAX_PLAYBACK_MS));
  }

  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  return {
    stopPlayback,
    finishPlayback,
    togglePlayback: () => (currentEvent ? finishPlayback() : playEvents(container.querySelector(".tk-events"), -1)),
    // Return the index of the event `offset` away from the one being played, if there is one.
    findAdjacentIndex: (offset) => currentEvent && Number(currentEvent.dataset.event) + offset,
    // Call after each redraw. It plays the events that the fight has gained since the last one.
    playNewEvents() {
      const box = container.querySelector(".tk-events");
      if (!box) return;
      const [seenIndex, lastIndex] = [seenIndexes.get(box), Number(box.dataset.last)];
      seenIndexes.set(box, lastIndex);
      if (lastIndex > seenIndex && !reducedMotion.matches) playEvents(box, seenIndex);
    },
  };
}
