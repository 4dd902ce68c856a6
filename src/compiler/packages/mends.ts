// The two common packages that no rule of linking makes work.

/** Its file for browsers needs a document as it loads, and a page is first rendered without one. */
export const NEEDS_DOCUMENT = "decode-named-character-reference";

/** Leaflet guesses the folder of its marker's pictures from its CSS, which fails once their URLs have versions. */
const LEAFLET_MARKERS = `
;{
  const urls = {
    "marker-icon.png": require("./images/marker-icon.png"),
    "marker-icon-2x.png": require("./images/marker-icon-2x.png"),
    "marker-shadow.png": require("./images/marker-shadow.png"),
  };
  const { prototype } = exports.Icon.Default;
  const guess = prototype._getIconUrl;
  prototype._getIconUrl = function (name) {
    const url = guess.call(this, name);
    return urls[url] ?? url;
  };
}`;

/** Code to add at the end of a file. */
export const endingOf = (name: string, version: string, path: string): string =>
  name === "leaflet" && version.startsWith("1.") && /^dist\/leaflet(?:-src)?\.js$/.test(path) ? LEAFLET_MARKERS : "";
