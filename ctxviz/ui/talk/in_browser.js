// Draws a slide's preview, or saves a file. Drawing, loadPlotly, SHEET_STYLES and PLOTLY_ROUTE are put before this.

const PREVIEW_WIDTH = 800;
const POINTS_A_PIXEL = 0.75;
const SMALLEST_LEGIBLE_POINTS = 14;
// Streamlit runs this again whenever it likes, and a file must be saved only once.
const memory = (window.ctxvizExports ??= {
  saved: new Set(),
  previews: new Map(),
  waiting: [],
  queue: Promise.resolve(),
});

async function drawingOf(text) {
  const sheet = JSON.parse(text);
  const Plotly = sheet.figure ? await loadPlotly(PLOTLY_ROUTE) : null;
  return new Drawing(Plotly, SHEET_STYLES, sheet);
}

async function contentOf({ name, content, sheet }) {
  if (content === undefined) {
    const drawing = await drawingOf(sheet);
    if (name.endsWith(".svg")) return drawing.svg();
    content = (await drawing.png(JSON.parse(sheet).raster)).split(",")[1];
  }
  const text = atob(content);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

async function save(order) {
  if (memory.saved.has(order.token)) return;
  memory.saved.add(order.token);
  const href = URL.createObjectURL(new Blob([await contentOf(order)], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: order.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Previews are drawn one at a time, so that the page stays alive. They arrive in any order; those in view go first.
function inTurn(root, work) {
  return new Promise((resolve, reject) => {
    memory.waiting.push({ root, run: () => work().then(resolve, reject) });
    memory.queue = memory.queue.then(async () => {
      await new Promise((later) => setTimeout(later));
      const distance = (job) => (job.root.isConnected ? Math.abs(job.root.getBoundingClientRect().top) : 1e9);
      await memory.waiting.sort((a, b) => distance(a) - distance(b)).shift().run();
    });
  });
}

async function drawPreview(sheet) {
  const drawing = await drawingOf(sheet);
  const points = Math.floor(POINTS_A_PIXEL * (drawing.places.table?.font ?? Infinity));
  const warning =
    points < SMALLEST_LEGIBLE_POINTS
      ? `The table is set in ${points} points, too small for a room. Shorten the text, or reopen it with fewer rows.`
      : "";
  return { src: await drawing.png(PREVIEW_WIDTH), warning };
}

async function showPreview(root, { preview, sheet, description }) {
  root.classList.add("cv-preview");
  root.wanted = preview;
  if (!memory.previews.has(preview)) {
    const drawn = inTurn(root, () => drawPreview(sheet));
    drawn.catch(() => memory.previews.delete(preview));
    memory.previews.set(preview, drawn);
  }
  const { src, warning } = await memory.previews.get(preview);
  if (root.wanted !== preview) return;
  Object.assign(root.querySelector("img"), { src, alt: `Preview: ${description}`, hidden: false });
  root.querySelector("p").textContent = warning;
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".cv-export");
  const work = data.preview ? showPreview(root, data) : save(data);
  work.catch((error) => (root.querySelector("p").textContent = error.message));
}
