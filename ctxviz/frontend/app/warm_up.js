// Has the server load its model when the user begins to type, so that it is ready by the end of the sentence.

let listening = false;

export default function () {
  if (listening) return;
  listening = true;
  const tell = () => fetch(new URL("../../warm-up", import.meta.url), { method: "POST" }).catch(() => {});
  document.addEventListener("beforeinput", tell, { capture: true, once: true });
}
