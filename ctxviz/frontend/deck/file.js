// Starts the deck in the exported HTML file. The address holds the slide's number, as in talk.html#3,
// and the layer that it has been stepped to, as in talk.html#3/7.

import { find } from "../dom.js";
import { Deck } from "./deck.js";

const slides = JSON.parse(find(document, "#slides").textContent);
const deck = new Deck(find(document, ".cv-deck"), slides, ({ slide, layer }) => {
  // A notebook's frame has no address.
  if (slides.length > 1) history.replaceState(null, "", layer ? `#${slide}/${layer}` : `#${slide}`);
});

function followAddress() {
  const [slide, layer] = location.hash.slice(1).split("/");
  deck.open({ slide, layer });
}

addEventListener("hashchange", followAddress);
followAddress();
