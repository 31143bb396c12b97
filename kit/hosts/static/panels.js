// Opens and closes the panels of a view, with no message to Python.
//
// A button with data-open="x" toggles the `open` attribute of the element with data-panel="x", and
// data-open="" closes it. One panel is open at a time. A visible option with data-target="Name"
// can also be chosen on the panel "who:Name", which then shows the option's data-odds.

const PERSISTENT_PANELS = ["log", "menu"]; // these stay open when the game moves

function createPanels(container) {
  let openName = "";
  let targetOptions = new Map(); // by character panel

  const findPanel = (name) => container.querySelector(`[data-panel="${CSS.escape(name)}"]`);
  const findOpener = (name) => container.querySelector(`[data-open="${CSS.escape(name)}"]`);

  function clearMarks() {
    for (const element of targetOptions.keys()) delete element.dataset.chance;
    targetOptions = new Map();
    if (!openName) return;
    findPanel(openName)?.removeAttribute("open");
    findOpener(openName)?.setAttribute("aria-expanded", "false");
  }

  function applyMarks() {
    const panel = openName ? findPanel(openName) : null;
    if (!panel) openName = "";
    panel?.setAttribute("open", "");
    if (panel) findOpener(openName)?.setAttribute("aria-expanded", "true");
    const options = container.querySelector(".tk-now:not([inert]) > [open]") ?? container.querySelector(".tk-now:not([inert]) > .tk-actions");
    for (const option of options?.querySelectorAll("[data-target]") ?? []) {
      const character = findPanel(`who:${option.dataset.target}`);
      if (!character) continue;
      character.dataset.chance = option.dataset.odds;
      targetOptions.set(character, option);
    }
  }

  function openPanel(name) {
    const previousName = openName;
    const hadFocus = container.contains(document.activeElement);
    clearMarks();
    openName = name;
    applyMarks();
    const panel = openName && findPanel(openName);
    fitBoard(container, false);
    if (!hadFocus) return;
    const control = panel ? panel.matches(".tk-popup") && panel.querySelector("button") : findOpener(previousName);
    if (control) (control.checkVisibility() ? control : findOpener("menu"))?.focus({ preventScroll: true });
  }

  return {
    openPanel,
    togglePanel: (name) => openPanel(name === openName ? "" : name),
    getOpenName: () => openName,
    findTargetOption: (element) => targetOptions.get(element.closest(".tk-who")),
    // Call `patch`, which redraws the view. `hasMoved` closes a panel about the old position.
    preserveDuring(patch, hasMoved) {
      clearMarks();
      if (hasMoved && !PERSISTENT_PANELS.includes(openName)) openName = "";
      patch();
      applyMarks();
    },
  };
}
