import confetti from "canvas-confetti";
import DOMPurify from "dompurify";
import hljs from "highlight.js";
import { jsPDF } from "jspdf";
import katex from "katex";
import QRCode from "qrcode";

export async function documents(text: string) {
  await confetti({ particleCount: 50, origin: { y: 0.6 } });
  new jsPDF({ unit: "mm" }).addImage(await QRCode.toDataURL(text, { width: 100 }), "PNG", 0, 0, 9, 9).text(text, 10, 10).save("a.pdf");
  // @ts-expect-error
  confetti({ spread: "wide" });
  // @ts-expect-error
  new jsPDF({ unit: "miles" });
  // @ts-expect-error
  QRCode.toDataURL(text, { width: "wide" });
  // @ts-expect-error
  hljs.highlight(text, { language: "ts" }).html;
  // @ts-expect-error
  katex.renderToString(text, { displayMode: "yes" });
  // @ts-expect-error
  DOMPurify.sanitize(text).toFixed();
  return DOMPurify.sanitize(hljs.highlight(text, { language: "ts" }).value + katex.renderToString(text));
}
