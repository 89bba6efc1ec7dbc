// Starts the deck in the exported HTML file. The address holds the slide's number, as in talk.html#3.

import { find } from "../dom.js";
import { Deck } from "./deck.js";
import { slideIndex } from "./navigation.js";

const slides = JSON.parse(find(document, "#slides").textContent);
const deck = new Deck(find(document, ".cv-deck"), slides, (index) => {
  if (slides.length > 1) history.replaceState(null, "", `#${index + 1}`); // a notebook's frame has no address
});
const followAddress = () => deck.open(slideIndex(location.hash.slice(1), slides.length));

addEventListener("hashchange", followAddress);
followAddress();
