// The script that runs on every page. It draws nothing, and corrects how the whole page takes input and fits its tables.

import { ignoreSecondClicks } from "./double_click.js";
import { manageFocus } from "./focus.js";
import { keepHistoryTidy } from "./history.js";
import { keepTablesFitted } from "./tables.js";

let started = false;

// Streamlit may mount it again on another page. Its listeners stay throughout, so that none misses an event.
export default function () {
  if (started) return;
  started = true;
  ignoreSecondClicks();
  manageFocus();
  keepHistoryTidy();
  keepTablesFitted();
}
