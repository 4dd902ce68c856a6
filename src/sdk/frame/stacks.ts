/** WebKit ignores a module's `sourceURL`, and puts its whole data: URL in a stack. That URL ends with the name. */
export const withModuleNames = (stack: string): string =>
  stack.replace(/data:text\/javascript\S*sourceURL%3D([^:\s]+)/g, (_url, name) => decodeURIComponent(name));
