// Compares the page's widget models with the kernel's manifest. It follows channel.js.

const MAX_AUDIT_ROUNDS = 4;
const REFERENCE_TRAITS = new Set(["children", "layout", "style"]);

// Resolves to the model, ready for updates, or to null if it is absent or failed to load.
async function prepareModel(manager, id) {
  const model = manager.has_model(id) ? await manager.get_model(id) : null;
  if (!model?.comm) return null;
  // An update that refers to a missing model rejects this promise, and so every later update.
  await (model.state_change = model.state_change.catch(() => {}));
  return model;
}

// A model sends no further edit until the kernel has reported on its last one, which never happens
// if a message was lost. Only private members of the model expose that state.
function listBlockedModels(model) {
  return [...(model._pending_msgs > 0 ? [model] : []), ...(model.get("children") ?? []).flatMap(listBlockedModels)];
}

function resendEdit(model) {
  const name = model.has("index") ? "index" : "value";
  const attrs = model._msg_buffer ?? { [name]: model.get(name) };
  Object.assign(model, { _pending_msgs: 0, _msg_buffer: null });
  model.sync("patch", model, { attrs });
}

async function findFaults(manager, manifest) {
  const models = new Map();
  for (const [id] of manifest) models.set(`IPY_MODEL_${id}`, await prepareModel(manager, id));
  function isEqual(name, actual, expected) {
    if (!REFERENCE_TRAITS.has(name)) return JSON.stringify(actual) === JSON.stringify(expected);
    const [children, references] = [[actual].flat(), [expected].flat()];
    return children.length === references.length && references.every((key, index) => models.get(key) === children[index]);
  }
  const faults = { missing: [], stale: [] };
  for (const [id, state] of manifest) {
    const model = models.get(`IPY_MODEL_${id}`);
    if (!model) faults.missing.push(id);
    else if (!Object.entries(state).every(([name, value]) => isEqual(name, model.get(name), value))) faults.stale.push(id);
  }
  return faults;
}

function initialize({ model, signal }) {
  const manager = model.widget_manager;
  let manifest = [];
  let auditCount = 0;
  const channel = openChannel({ model, signal, applyUpdate: (update) => void (manifest = update.manifest ?? []) });

  watchActivity({ model, signal }, async () => {
    const audit = ++auditCount; // a later audit supersedes this one
    const blockedModels = listBlockedModels(await manager.get_model(model.get("root_id")));
    blockedModels.forEach(resendEdit);
    let faults = { missing: [], stale: [] };
    for (let round = 0; round < MAX_AUDIT_ROUNDS; round++) {
      await channel.sendRequest({ do: "audit", ...faults });
      if (audit !== auditCount) return;
      faults = await findFaults(manager, manifest);
      if (faults.missing.length + faults.stale.length > 0) continue;
      if (round > 0 || blockedModels.length) notifyActivity(); // a repair can cause updates too
      return;
    }
  });
  notifyActivity(); // for whatever happened before this script loaded
}

export default { initialize };
