// A finger's sideways stroke across an element.

const SHORTEST_SWIPE = 60;

/**
 * @param {HTMLElement} root
 * @param {(forward: boolean) => void} listener
 * @param {AbortSignal} signal
 */
export function onSwipe(root, listener, signal) {
  /** @type {Touch | null} */
  let start = null;
  const begin = (/** @type {TouchEvent} */ { touches }) => {
    // Two fingers zoom, and one pans a page that is zoomed.
    start = touches.length === 1 && (visualViewport?.scale ?? 1) < 1.05 ? touches[0] : null;
  };
  const end = (/** @type {TouchEvent} */ { changedTouches: [touch] }) => {
    if (!start) return;
    const [across, down] = [touch.clientX - start.clientX, touch.clientY - start.clientY];
    if (Math.abs(across) > Math.max(SHORTEST_SWIPE, 2 * Math.abs(down))) listener(across < 0);
  };
  root.addEventListener("touchstart", begin, { signal, passive: true, capture: true });
  root.addEventListener("touchend", end, { signal, capture: true });
}
