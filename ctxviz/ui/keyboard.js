// What Streamlit leaves undone for someone without a mouse.

const POPOVER = '[data-testid="stPopoverBody"]';
const OPENER = '[data-testid="stPopoverButton"][aria-expanded="true"]';
const AT_REST = '[data-testid="stApp"][data-test-script-state="notRunning"]';

const stops = [0, 1].map(() => Object.assign(document.createElement("span"), { tabIndex: 0 }));
let watching;

// A popover stands at the end of the document, a page of controls away from its button.
function tabThroughPopover({ key, shiftKey, target }) {
  const [popover, opener] = [POPOVER, OPENER].map((selector) => document.querySelector(selector));
  if (key !== "Tab" || !popover || !opener) return;
  const entering = target === opener && !shiftKey;
  if (!entering && !popover.contains(target)) return;
  // A stop at either end leads back to the button, but for the way in.
  popover.prepend(stops[0]);
  popover.append(stops[1]);
  stops[0].onfocus = null;
  if (entering) stops[0].focus();
  for (const stop of stops) stop.onfocus = () => opener.focus();
}

function namesakes(control) {
  const name = (node) => node.ariaLabel || node.textContent;
  return [...document.querySelectorAll(control.localName)].filter((node) => name(node) === name(control));
}

// A control that its own action makes anew would drop the focus, and Tab would start from the top.
function keepFocus({ key, target }) {
  watching?.disconnect();
  if (!["Enter", " "].includes(key) || !target.matches("input, button")) return;
  const place = namesakes(target).indexOf(target);
  watching = new MutationObserver(() => {
    if (target.isConnected || !document.querySelector(AT_REST)) return;
    watching.disconnect();
    // A labelling panel has first call on the keys.
    if (document.activeElement !== document.body || !dispatchEvent(new Event("cv-focus-lost", { cancelable: true }))) return;
    const successor = namesakes(target)[place];
    successor?.focus();
    successor?.select?.();
  });
  watching.observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-test-script-state"] });
}

export default function () {
  const mounted = new AbortController();
  const options = { capture: true, signal: mounted.signal };
  addEventListener("keydown", tabThroughPopover, options);
  addEventListener("keydown", keepFocus, options);
  addEventListener("pointerdown", () => watching?.disconnect(), options);
  return () => mounted.abort();
}
