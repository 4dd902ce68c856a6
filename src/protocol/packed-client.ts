/** A client with packages, as it travels in the one file that Lakebed serves. */
export interface PackedClient {
  entry: string;
  /**
   * By name, each as JSON, gzipped, in base64. That is a list in which pieces of code alternate with the names of the
   * modules whose URLs go between them.
   */
  modules: Record<string, string>;
}

/** The global function that gives `import()` the URL of one of those modules. */
export const PACKED_URL = "__LAKEBED_PACKED_URL__";
