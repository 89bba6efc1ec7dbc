// The show: which slide and layer are up, the keys that change them, and the speaker's window.

const LAYER_MS = 1000;
const MOST_NUMBERED_LAYERS = 14;
const PLOT_CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset", plotGlPixelRatio: 3 };
const FORWARD = ["ArrowRight", "ArrowDown", "PageDown", " ", "Enter"];
const BACK = ["ArrowLeft", "ArrowUp", "PageUp", "Backspace"];

const byId = (id) => document.getElementById(id);
const element = (name, properties) => Object.assign(document.createElement(name), properties);

class Slide {
  constructor(sheet, about, onStep) {
    Object.assign(this, about, { sheet, onStep, at: about.start, buttons: [] });
    if (this.layers.length) this.addPlayer();
  }

  addPlayer() {
    const player = byId("player").content.firstElementChild.cloneNode(true);
    player.classList.toggle("cv-many", this.layers.length > MOST_NUMBERED_LAYERS);
    this.playButton = player.querySelector(".cv-play");
    this.playButton.onclick = () => this.togglePlay();
    this.buttons = this.layers.map((name, i) => element("button", { textContent: name, onclick: () => this.step(i) }));
    player.append(...this.buttons);
    this.sheet.classList.add("cv-animated");
    this.sheet.append(player);
  }

  // A slide is drawn when it first comes up, since only then can it be measured.
  enter(at) {
    this.sheet.classList.add("cv-current");
    this.at = at;
    this.drawn ??= this.draw().catch((fault) => {
      const textContent = `This browser could not draw the figure: ${fault.message}`;
      this.sheet.querySelector(".cv-stage").append(element("p", { className: "cv-fault", textContent }));
    });
    this.show(at, 0);
  }

  leave() {
    this.pause();
    this.frames?.stop();
    this.sheet.classList.remove("cv-current");
  }

  async draw() {
    const source = this.packed ? await unpack(this.packed) : this.figure;
    // The speaker may have moved on while it was being unpacked.
    this.sheet.style.display = "flex";
    const figure = layOut(this.sheet, source)?.figure;
    const plot = this.sheet.querySelector(".cv-plot");
    let done = null;
    if (figure) figure.layout.dragmode = false;
    if (this.layers.length) {
      this.frames = new FrameStepper(Plotly, plot, PLOT_CONFIG);
      done = this.frames.load(figure, this.layers[this.at]);
    } else if (figure) {
      done = Plotly.newPlot(plot, figure.data, figure.layout, PLOT_CONFIG);
    }
    this.sheet.style.display = "";
    this.fit();
    await done;
  }

  fit() {
    const { offsetWidth: width, offsetHeight: height } = this.sheet;
    const scale = Math.min(innerWidth / width, innerHeight / height);
    const [left, top] = [(innerWidth - scale * width) / 2, (innerHeight - scale * height) / 2];
    if (width) this.sheet.style.transform = `translate(${left}px, ${top}px) scale(${scale})`;
  }

  step(at) {
    this.pause();
    this.show(at);
  }

  async show(at, ms) {
    this.at = at;
    this.fit();
    this.buttons.forEach((button, i) => button.setAttribute("aria-current", i === at));
    this.onStep();
    await this.drawn;
    if (at === this.at && this.frames?.name !== this.layers[at]) await this.frames?.show(this.layers[at], ms);
  }

  async togglePlay() {
    if (this.playing || !this.layers.length) return this.pause();
    const playing = (this.playing = {});
    this.playButton.setAttribute("aria-pressed", true);
    for (let at = 0; at < this.layers.length && this.playing === playing; at++) {
      await Promise.all([this.show(at, 0.75 * LAYER_MS), new Promise((done) => setTimeout(done, LAYER_MS))]);
    }
    if (this.playing === playing) this.pause();
  }

  pause() {
    this.playing = null;
    this.playButton?.setAttribute("aria-pressed", false);
  }
}

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

class Show {
  constructor() {
    const sheets = document.querySelectorAll("main > .cv-sheet");
    const abouts = JSON.parse(byId("slides").textContent);
    this.slides = abouts.map((about, i) => new Slide(sheets[i], about, () => this.tellSpeaker()));
    document.body.classList.toggle("cv-alone", sheets.length === 1);
    byId("previous").onclick = () => this.move(-1);
    byId("next").onclick = () => this.move(1);
    byId("notes").onclick = () => this.openSpeaker();
    byId("full").onclick = () => this.toggleFullScreen();
    addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("resize", () => this.slide.fit());
    addEventListener("hashchange", () => this.followAddress());
    addEventListener("pointermove", () => this.wake());
    addEventListener("pagehide", () => this.speaker?.close());
    // A clicked button would keep the focus, and take the next Space for itself.
    addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
    this.followAddress();
    this.wake();
  }

  get slide() {
    return this.slides[this.index];
  }

  followAddress() {
    this.go(Math.min(Math.max(parseInt(location.hash.slice(1)) || 1, 1), this.slides.length) - 1);
  }

  go(index, fromBehind = false) {
    if (index === this.index || !this.slides[index]) return;
    this.slide?.leave();
    this.index = index;
    const { layers, start } = this.slide;
    this.slide.enter(fromBehind && layers.length ? layers.length - 1 : start);
    history.replaceState(null, "", `#${index + 1}`);
  }

  // On or back by one: through the slide's layers first, as through the builds of any slide.
  move(by) {
    const { at, start, layers } = this.slide;
    const least = this.slides.length > 1 && at >= start ? start : 0;
    if (at + by >= least && at + by < layers.length) this.slide.step(at + by);
    else this.go(this.index + by, by < 0);
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest?.("button") && [" ", "Enter"].includes(event.key)) return;
    const by = FORWARD.includes(event.key) - BACK.includes(event.key);
    const actions = {
      home: () => this.go(0),
      end: () => this.go(this.slides.length - 1),
      p: () => this.slide.togglePlay(),
      n: () => this.openSpeaker(),
      f: () => this.toggleFullScreen(),
      f5: () => this.toggleFullScreen(), // a clicker's "start" button
      b: () => document.body.classList.toggle("cv-blank"),
      ".": () => document.body.classList.toggle("cv-blank"), // and its "blank" button
    };
    const action = actions[event.key.toLowerCase()];
    if (!by && !action) return;
    event.preventDefault();
    if (action) action();
    else if (document.body.classList.contains("cv-blank")) document.body.classList.remove("cv-blank");
    else if (event.shiftKey) this.go(this.index + by);
    else this.move(by);
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen().catch(() => {});
  }

  wake() {
    document.body.classList.add("cv-pointing");
    clearTimeout(this.resting);
    this.resting = setTimeout(() => document.body.classList.remove("cv-pointing"), 2500);
  }

  // An empty window that this one writes into, since two files on a disk may not talk to each other.
  openSpeaker() {
    if (this.speaker && !this.speaker.closed) return this.speaker.focus();
    this.speaker = open("", "", "popup,width=760,height=560");
    if (!this.speaker) return alert("Allow this page to open a window, then press N again.");
    const page = this.speaker.document;
    page.title = `Notes · ${document.title}`;
    page.body.append(page.importNode(byId("speaker").content, true));
    page.addEventListener("keydown", (event) => this.onKey(event));
    const clock = page.getElementById("clock");
    let began = Date.now();
    clock.onclick = () => (began = Date.now());
    this.speaker.setInterval(() => {
      const seconds = Math.floor((Date.now() - began) / 1000);
      clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    }, 500);
    this.tellSpeaker();
  }

  tellSpeaker() {
    if (!this.speaker || this.speaker.closed) return;
    const { title, notes, layers, at } = this.slide;
    const coming = this.slides[this.index + 1];
    const layer = layers.length ? ` · layer ${layers[at]} of ${layers.at(-1)}` : "";
    const texts = {
      "#place": `Slide ${this.index + 1} of ${this.slides.length}${layer}`,
      h1: title,
      "#notes": notes,
      "#coming": coming ? `Next: ${coming.title}` : "The last slide",
    };
    for (const [where, text] of Object.entries(texts)) this.speaker.document.querySelector(where).textContent = text;
  }
}

new Show();
