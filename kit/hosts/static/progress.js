// Keeps a learner's progress in localStorage, and the open page in the URL's fragment.
// controllers/stored.py is the other end, and docs/formats.md lists the keys.

const COMPLETED_KEY_PREFIX = "turnkit-done:";
const ENTRY_KEY_PREFIX = "turnkit-position:";

function createProgressStore(container) {
  const savedValues = new Map(); // so that an idle tab never overwrites another's newer entry
  const getRoot = () => container.querySelector("[data-scope]");

  function readEntries(prefix, scope = "") {
    try {
      const entries = Object.entries(localStorage).filter(([key]) => key.startsWith(prefix + scope));
      return Object.fromEntries(entries.map(([key, value]) => [key.slice(prefix.length), value]));
    } catch {
      return {}; // storage is off
    }
  }

  return {
    // Return the fields of the "recall" message.
    loadProgress() {
      const entries = readEntries(ENTRY_KEY_PREFIX, getRoot()?.dataset.scope);
      for (const [key, value] of Object.entries(entries)) savedValues.set(key, value);
      const done = Object.keys(readEntries(COMPLETED_KEY_PREFIX)).join(" ");
      return { done, entries: JSON.stringify(entries), link: location.hash.slice(1) };
    },
    saveProgress() {
      const root = getRoot();
      if (!root) return;
      const url = new URL(`#${root.dataset.link}`, location.href).href.replace(/#$/, "");
      for (const input of container.querySelectorAll("[data-share]")) input.value = url;
      try {
        for (const lesson of root.dataset.done.match(/\S+/g) ?? []) localStorage[COMPLETED_KEY_PREFIX + lesson] ??= "1";
        for (const { dataset } of root.children) {
          if (savedValues.get(dataset.key) !== dataset.entry) localStorage[ENTRY_KEY_PREFIX + dataset.key] = dataset.entry;
          savedValues.set(dataset.key, dataset.entry);
        }
      } catch {} // storage is off or full; the page itself still works
      try {
        if (document.body.dataset.voila && location.href !== url) history.replaceState(null, "", url);
      } catch {} // Safari limits the rate of these calls
    },
  };
}

async function copyLink(button) {
  const input = button.closest("[data-panel]").querySelector("[data-share]");
  input.select(); // so that it can be copied by hand where the clipboard is not available
  await navigator.clipboard?.writeText(input.value);
  if (!navigator.clipboard) return;
  button.dataset.copy = "done";
  setTimeout(() => (button.dataset.copy = ""), 2000);
}
