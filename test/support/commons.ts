import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export interface CommonsFile {
  title: string;
  licence: string;
  mime?: string;
  bytes?: Buffer;
  /** Where the API says that the file is, or where its address redirects to. */
  url?: string;
  redirect?: string;
}

const REQUIRED = { action: "query", format: "json", formatversion: "2", prop: "imageinfo" };
const THUMBNAIL_WIDTHS = ["20", "40", "60", "120", "250", "330", "500", "960", "1280", "1920", "3840"];

const CONTACT = /\((?:https?:\/\/|\S+@)\S+\)/;

/**
 * A strict stand-in for Wikimedia Commons on loopback. A file's page id is its place in `files`, counted from 1. After
 * `anonymousLimit` requests, it serves only a client whose User-Agent has a contact.
 */
export async function startCommons(files: CommonsFile[], { anonymousLimit = Number.POSITIVE_INFINITY } = {}) {
  const paths: string[] = [];

  const pageOf = ({ title, licence, mime = "image/png", url }: CommonsFile, index: number) => ({
    pageid: index + 1,
    ns: 6,
    title: `File:${title}`,
    index: index + 1,
    imageinfo: [
      {
        url: `${origin}/originals/${index}`,
        thumburl: url ?? `${origin}/thumbnails/${index}`,
        descriptionurl: `${origin}/wiki/File:${encodeURIComponent(title)}`,
        mime,
        width: 4000,
        height: 3000,
        extmetadata: {
          LicenseShortName: { value: licence },
          LicenseUrl: { value: "https://licences.test/deed" },
          Artist: { value: '<a href="//commons.test/wiki/User:Z">Zoë &amp; Jo</a>' },
        },
      },
    ],
  });

  function answer(query: URLSearchParams) {
    const isSound =
      Object.entries(REQUIRED).every(([name, value]) => query.get(name) === value) &&
      THUMBNAIL_WIDTHS.includes(query.get("iiurlwidth") ?? "") &&
      (query.get("generator") !== "search" || query.get("gsrnamespace") === "6");
    if (!isSound) return { error: { code: "badvalue", info: `Unrecognized query: ${query}` } };
    const word = query.get("gsrsearch")?.split(" ")[0];
    const pages = files
      .map(pageOf)
      .filter(({ pageid, title }) =>
        word ? title.includes(word) : String(pageid) === query.get("pageids") || title === query.get("titles"),
      );
    if (pages.length > 0) return { batchcomplete: true, query: { pages: pages.reverse() } };
    return { batchcomplete: true, query: word ? undefined : { pages: [{ missing: true }] } };
  }

  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", origin);
    paths.push(pathname);
    const file = files[Number(/^\/thumbnails\/(\d+)$/.exec(pathname)?.[1])];
    const agent = request.headers["user-agent"] ?? "";
    if (!agent.includes("capsule-builder")) response.writeHead(403).end();
    else if (paths.length > anonymousLimit && !CONTACT.test(agent))
      response.writeHead(429, { "retry-after": 40 }).end();
    else if (pathname === "/w/api.php") response.end(JSON.stringify(answer(searchParams)));
    else if (file?.redirect) response.writeHead(302, { location: file.redirect }).end();
    else if (file?.bytes)
      response.writeHead(200, { "content-type": "image/png" }).write(file.bytes, () => response.end());
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    /** The paths that were requested. */
    paths,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}
