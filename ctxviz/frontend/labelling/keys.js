// Which key presses a labelling panel takes, and which key stands for which sense. Nothing here touches the page.

/** @import { Sense } from "./types.js" */

/**
 * @typedef {object} Focus  Where the keyboard's focus is.
 * @property {boolean} onOtherControl  On a control outside the panel.
 * @property {boolean} onButton
 */

/**
 * The name of the shortcut that a key press stands for, in lower case, or null if the press is not the panel's.
 * @param {Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">} event
 * @param {Focus} focus
 */
export function shortcutOf(event, focus) {
  const isUndo = event.key === "z" && !event.shiftKey;
  if (((event.ctrlKey || event.metaKey) && !isUndo) || event.altKey) return null;
  // By position too, since some layouts need Shift for the digits.
  const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
  if ((key.length > 1 || key === " ") && focus.onOtherControl) return null;
  if ((key === "enter" || key === " ") && focus.onButton) return null;
  return key;
}

/** Only moving may repeat: a key held down must not label use after use. @param {string} shortcut */
export const mayRepeat = (shortcut) => shortcut === "arrowup" || shortcut === "arrowdown";

/** Whether a person may have meant it as a sense's key, in any alphabet. @param {string} shortcut */
export const isLetterOrDigit = (shortcut) => /^[\p{L}\p{N}]$/u.test(shortcut);

/** A sense's name as it is compared: case, spacing and width do not count. @param {string} name */
export const normaliseName = (name) => name.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();

/** The digits, then the letters that are no other shortcut, in the order of the keyboard's rows. */
const SENSE_KEYS = "1234567890qwertyiopdfghjklvb";

/** Gives each sense a key, which keeps its meaning whatever a colleague adds or merges meanwhile. */
export class SenseKeys {
  /** Every sense seen so far, in order of arrival. @type {Sense[]} */
  slots = [];

  /**
   * The senses in the order of their keys. Those past the 28th have the key "".
   * @param {Sense[]} senses
   */
  assign(senses) {
    return senses
      .map((sense) => ({ sense, slot: this.slotOf(sense) }))
      .sort((a, b) => a.slot - b.slot)
      .map(({ sense, slot }) => ({ ...sense, key: SENSE_KEYS[slot] ?? "" }));
  }

  /** @param {Sense} sense */
  slotOf(sense) {
    const found = this.slots.findIndex((known) =>
      known.id && sense.id ? known.id === sense.id : normaliseName(known.name) === normaliseName(sense.name),
    );
    const slot = found < 0 ? this.slots.length : found;
    this.slots[slot] = sense;
    return slot;
  }
}
