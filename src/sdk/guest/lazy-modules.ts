/** Gives a module's exports, and at the first use fetches its code and runs it. An `import()` could not answer at once. */
export function lazyModules<Modules>(codeOf: (name: keyof Modules) => string) {
  const loaded: Partial<Modules> = {};
  return <Name extends keyof Modules>(name: Name): Modules[Name] => {
    const exports: Modules[Name] = loaded[name] ?? new Function(codeOf(name))();
    loaded[name] = exports;
    return exports;
  };
}
