/**
 * WebKit ignores a module's `sourceURL`, and puts its whole data: URL in a stack. That URL ends with the name. So does a
 * chunk's, which in Preview also holds a token.
 */
export const withModuleNames = (text: string): string =>
  text
    .replace(/data:text\/javascript\S*sourceURL%3D([^:\s]+)/g, (_url, name) => decodeURIComponent(name))
    .replace(/https?:\/\/\S*?\/__lakebed\/chunks\/\w+\/([^:?\s]+)(?:\?[\w=]*)?/g, (_url, name) =>
      decodeURIComponent(name),
    );
