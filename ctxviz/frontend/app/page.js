// The script that runs on every page. It corrects how the page takes input, fits its tables and explains its terms.

import { ignoreSecondClicks } from "./double_click.js";
import { manageFocus } from "./focus.js";
import { keepHistoryTidy } from "./history.js";
import { keepTablesFitted } from "./tables.js";
import { explainTerms } from "./terms.js";

let started = false;

// Streamlit may mount it again on another page. Its listeners stay throughout, so that none misses an event.
export default function () {
  if (started) return;
  started = true;
  ignoreSecondClicks();
  manageFocus();
  keepHistoryTidy();
  keepTablesFitted();
  explainTerms();
}
