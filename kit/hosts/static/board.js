// Fits a board to its screen. None of this changes the game.

const MAX_DENSITY = 6; // see 3-characters.css
const SCROLLING_DENSITY = 3; // for a table that fits at no density; higher ones hide controls
const MIN_EVENTS_HEIGHT = 90; // px; five lines

const isOverflowing = (element) => element.scrollHeight > element.clientHeight + 2;

// Scroll the nearest scrollable part of the board to show `element`, leaving the page where it is.
function revealWithin(element) {
  const scroller = element.closest(".tk-table, .tk-order ol, .tk-stage");
  if (!scroller) return;
  const [inner, outer] = [element, scroller].map((node) => node.getBoundingClientRect());
  const getOffset = (start, end) => Math.min(inner[start] - outer[start] - 4, Math.max(0, inner[end] - outer[end] + 4));
  scroller.scrollBy(getOffset("left", "right"), getOffset("top", "bottom"));
}

// Give `table` the lowest density at which it and the latest events show, starting from `density`.
function fitTable(table, events, density) {
  const lastEventHeight = events.querySelector(".tk-event:last-child").offsetHeight;
  events.parentElement.style.minHeight = lastEventHeight > 32 ? `${Math.min(lastEventHeight + 36, 110)}px` : "";
  function tryDensity(value) {
    const levels = Array.from({ length: value }, (_, index) => index + 1).join(" ");
    if (!value) delete table.dataset.density;
    else if (table.dataset.density !== levels) table.dataset.density = levels;
    const areEventsCut = value < 2 && isOverflowing(events) && events.clientHeight < MIN_EVENTS_HEIGHT;
    return !isOverflowing(table) && !areEventsCut;
  }
  if (tryDensity(density)) while (density > 0 && tryDensity(density - 1)) density -= 1;
  while (!tryDensity(density) && density < MAX_DENSITY) density += 1;
  if (isOverflowing(table)) tryDensity(SCROLLING_DENSITY);
}

// Abridge the characters' panels until all of them show, and reveal whose turn it is.
// With `shouldScroll`, also bring the whole board on screen.
function fitBoard(container, shouldScroll) {
  const board = container.querySelector(".tk-board.live");
  const table = board?.querySelector(".tk-table");
  if (table) fitTable(table, board.querySelector(".tk-recent"), Number(table.dataset.density?.at(-1) ?? 0));
  for (const selector of [".tk-order .now", ".tk-order .acting", ".tk-who.watched", ".tk-who[open]"])
    for (const element of container.querySelectorAll(selector)) revealWithin(element);
  if (shouldScroll && board?.offsetHeight <= innerHeight) board.scrollIntoView({ block: "nearest" });
}
