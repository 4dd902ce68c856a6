/** Browsers say who asks. An app's frame has the origin `null`, so it counts as another site. */
export function isOwnSite({ url, headers }: { url: string; headers: { get(name: string): string | null } }): boolean {
  const own = new URL(url).origin;
  const site = headers.get("sec-fetch-site") ?? "none";
  return (headers.get("origin") ?? own) === own && (site === "same-origin" || site === "none");
}
