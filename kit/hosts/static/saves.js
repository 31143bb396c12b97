// The playtests that the kernel has sent, and how much of each is stored. It follows database.js.

const OPEN_KEY = "turnkit-playtest"; // the id of the row that this tab resumes

// A ticket identifies one version of a row. The kernel returns it with the saves of that playtest.
const formatTicket = ({ id, stamp }) => JSON.stringify({ id, stamp });

// Return `save` with all of its pieces, or null if they do not match its checksum.
function assembleSave({ texts, ...save }, knownPieces) {
  const findPiece = (number) =>
    number in texts ? { text: texts[number], checksum: computeChecksum(texts[number]) } : knownPieces?.get(number);
  const pieces = new Map(save.order.map((number) => [number, findPiece(number)]));
  const checksums = save.order.map((number) => pieces.get(number)?.checksum);
  return computeChecksum(checksums.join()) === save.checksum ? { ...save, pieces, checksums } : null;
}

// Each playtest has its latest verified `save`, its `row`, and the `storedSave` that the row holds.
class SaveQueue {
  current = null;
  unsaved = new Set(); // the current playtest, and any earlier one that is not written yet

  // Return false if `message` fails verification.
  addSave(message) {
    const playtest = [this.current, ...this.unsaved].find((other) => other?.writer === message.writer) ?? {
      writer: message.writer,
      title: message.about.title,
      row: message.ticket ? JSON.parse(message.ticket) : null,
    };
    const save = assembleSave(message, playtest.save?.pieces);
    this.current = playtest;
    playtest.problem = save ? save.problem : "The record that arrived does not match its checksum.";
    if (save?.order.length) {
      Object.assign(playtest, { save, downloaded: save.downloaded });
      this.unsaved.add(playtest);
    }
    return Boolean(save);
  }

  async writeAll() {
    for (const playtest of [...this.unsaved].reverse()) {
      const { save } = playtest;
      playtest.row = await writePlaytest(save, playtest.row);
      playtest.storedSave = save;
      if (save === playtest.save) {
        this.unsaved.delete(playtest);
        playtest.downloaded ||= playtest.row.downloaded;
      }
      if (playtest === this.current) sessionStorage.setItem(OPEN_KEY, playtest.row.id);
    }
  }

  isStored(playtest) {
    return Boolean(playtest.row && playtest.storedSave) && !playtest.problem && !this.unsaved.has(playtest);
  }
}
