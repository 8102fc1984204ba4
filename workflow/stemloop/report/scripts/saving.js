// Taking a drawing or a structure out of the page.
import { button, download, html } from "report/dom.js";

const { XMLSerializer } = globalThis;
const PNG_WIDTH = 3000, MOST_PIXELS = 16e6; // a phone refuses a larger canvas

function addressOf(picture) {
  // XML forbids control characters, which an id may hold.
  const text = new XMLSerializer().serializeToString(picture).replace(/\p{Cc}/gu, " ");
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
}

export const saveSvg = (picture, name) => download(`${name}.svg`, addressOf(picture));

export async function savePng(picture, name) {
  const image = html("img", { src: addressOf(picture) });
  await image.decode();
  const scale = Math.min(PNG_WIDTH / image.width, Math.sqrt(MOST_PIXELS / (image.width * image.height)));
  const canvas = html("canvas", { width: Math.round(scale * image.width), height: Math.round(scale * image.height) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  download(`${name}.png`, canvas.toDataURL());
}

/** Copies the name, the sequence and the structure, as other programs read them. */
export function copyButton({ title, sequence, structure }, label = "Copy dot-bracket") {
  const text = `>${title}\n${sequence}\n${structure}\n`;
  return button(label, async ({ target }) => {
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
      setTimeout(() => target.textContent = label, 1500);
    } catch {
      // Only a local or secure page may use the clipboard.
      download(`${title}.dbn`, `data:text/plain;charset=utf-8,${encodeURIComponent(text)}`);
    }
  });
}
