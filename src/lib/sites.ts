/** Browsers say who asks. An app's frame has the origin `null`, so it counts as another site. */
export function isOwnSite({ url, headers }: { url: string; headers: { get(name: string): string | null } }): boolean {
  const own = new URL(url).origin;
  const site = headers.get("sec-fetch-site") ?? "none";
  return (headers.get("origin") ?? own) === own && (site === "same-origin" || site === "none");
}

/** Browsers send every such name to their own computer, and DNS may not know it. */
export const isLocalName = (hostname: string): boolean => /(?:^|\.)localhost$/.test(hostname);

const hostnameOf = (url: string) => URL.parse(url)?.hostname ?? "";

export const isLoopbackAddress = (url: string): boolean =>
  /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostnameOf(url));

/** Whether a browser takes this URL to be on its own computer. */
export const isLoopback = (url: string): boolean => isLoopbackAddress(url) || isLocalName(hostnameOf(url));

/** Whether a secret sent to this URL is safe from the network. */
export function isPrivateChannel(url: string): boolean {
  const protocol = URL.parse(url)?.protocol;
  return protocol === "https:" || (protocol === "http:" && isLoopbackAddress(url));
}
