// Steps through HTML that Python drew. It knows no rules.
//
// A frame is one event: [the frame before it, its round, its log entry, the turn order, ...table],
// where all but the first two are numbers of pieces. A branch is the number of its last frame.
// The `quiet` frames are bookkeeping, and are passed over unless they have a note.

const byId = (id) => document.getElementById(id);
const packed = Uint8Array.from(atob(byId("turnkit-replay").textContent), (c) => c.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
const { pieces, frames, tips, quiet, page } = await new Response(unpacked).json();
const [slider, branches] = [byId("slider"), byId("branch")];

const lines = [];
function line(branch = branches.value) {
  if (!lines[branch]) {
    const found = [];
    for (let at = tips[branch]; at >= 0; at = frames[at][0]) found.push(at);
    lines[branch] = found.reverse();
  }
  return lines[branch];
}

const notes = Map.groupBy(
  document.querySelectorAll("#notes [data-event]"),
  ({ dataset }) => line(dataset.branch)[dataset.event],
);

const passed = new Set(quiet).difference(notes);
const told = (frame) => !passed.has(frame);

function show(wanted) {
  const events = line();
  const last = events.length - 1;
  const at = Math.max(0, Math.min(wanted, last));
  const [, round, entry, order, ...table] = frames[events[at]];
  const earlier = events.slice(0, at).filter(told).slice(-page).reverse();
  byId("order").innerHTML = pieces[order];
  byId("table").innerHTML = table.map((piece) => pieces[piece]).join("");
  byId("event").innerHTML = pieces[entry];
  byId("earlier").innerHTML = earlier.map((one) => pieces[frames[one][2]]).join("");
  const here = (notes.get(events[at]) ?? []).map((note) => note.firstElementChild.cloneNode(true));
  byId("here").replaceChildren(...here);
  byId("count").textContent = `${at + 1}/${last + 1}`;
  Object.assign(slider, { max: last, value: at });
  slider.ariaValueText = `Event ${at + 1} of ${last + 1}, round ${round}`;
  for (const button of document.querySelectorAll("[data-move]"))
    button.ariaDisabled = moves[button.dataset.move](at) === at;
}

const roundAt = (at) => frames[line()[at]][1];
const startOf = (round) => line().findIndex((frame) => frames[frame][1] >= round);
const after = (at, wanted) => line().findIndex((frame, index) => index > at && wanted(frame));
const or = (found, otherwise) => (found < 0 ? otherwise : found);
const moves = {
  back: (at) => or(line().slice(0, at).findLastIndex(told), 0),
  next: (at) => or(after(at, told), line().length - 1),
  "back-round": (at) => startOf(roundAt(moves.back(at))),
  "next-round": (at) => or(startOf(roundAt(at) + 1), line().length - 1),
  "next-note": (at) => or(after(at, (frame) => notes.has(frame)), at),
};
const move = (name) => show(moves[name](slider.valueAsNumber));

slider.addEventListener("input", () => show(slider.valueAsNumber));
branches.addEventListener("change", () => show(Number(branches.selectedOptions[0].dataset.from)));
document.addEventListener("click", ({ target }) => {
  const { dataset } = target.closest("[data-move], [data-event]") ?? {};
  if (dataset?.move) move(dataset.move);
  else if (dataset && getSelection().isCollapsed) {
    branches.value = dataset.branch;
    show(Number(dataset.event));
    byId("replay").scrollIntoView();
    document.querySelector("[data-move=next]").focus({ preventScroll: true });
  }
});
document.addEventListener("keydown", (event) => {
  const name = { ArrowLeft: "back", ArrowRight: "next" }[event.key];
  if (!name || event.altKey || event.metaKey || event.target === branches) return;
  event.preventDefault();
  move(event.shiftKey ? `${name}-round` : name);
});
// Paper cannot be tapped open.
addEventListener("beforeprint", () => (byId("defaults").open = true));

byId("player").hidden = false;
byId("no-player").remove();
show(0);
