// The chunk that runs the others' modules. It ships with each build, since it must match the linker that made that.
//
// An ES module is a generator. Its first step hoists its functions, as instantiation does, and yields getters for its exports and
// setters for its imports. Its second step is its body. An export's value is pushed to those setters whenever it changes.

type Setter = (value: unknown) => void;
/** The place of a module among those that the importer needs, a name that it exports, and where its value goes. */
type Import = [index: number, name: string, set: Setter];
type Exports = Record<string, unknown>;
/** A list holds why a specifier has no module. */
type Targets<Target> = Record<string, Target | [why: string] | undefined>;

interface Module {
  needs: string[];
  listeners: Map<string, Setter[]>;
  /** The names that can be read before it has run to its end. */
  ready: Set<string>;
  start?(self: Module): Import[];
  run(): void;
  read(name: string): unknown;
  required?(): unknown;
  isLinked?: boolean;
  hasBegun?: boolean;
  isDone?: boolean;
  failure?: { error: unknown };
}

const modules = new Map<string | undefined, Module>();

function moduleAt(id: string | undefined): Module {
  const found = modules.get(id);
  if (!found) throw new Error(`No chunk has the module ${id}`);
  return found;
}

function add(id: string, parts: Partial<Module>): void {
  modules.set(id, { needs: [], listeners: new Map(), ready: new Set(), run() {}, read() {}, ...parts });
}

function expose(object: object, name: string, get: () => unknown): void {
  if (!(name in object)) Object.defineProperty(object, name, { get, enumerable: true });
}

const emptyNamespace = (): Exports =>
  Object.create(null, { __esModule: { value: true }, [Symbol.toStringTag]: { value: "Module" } });

const whyMissing = (target: [string] | undefined, specifier: string) =>
  target?.[0] ?? `Cannot find module "${specifier}"`;

function push(module: Module, name: string): void {
  module.ready.add(name);
  for (const set of module.listeners.get(name) ?? []) set(module.read(name));
}

function listen(needs: string[], imports: Import[]): void {
  for (const [index, name, set] of imports) {
    const module = moduleAt(needs[index]);
    if (!module.listeners.has(name)) module.listeners.set(name, []);
    module.listeners.get(name)?.push(set);
    if (module.isDone || module.ready.has(name)) set(module.read(name));
  }
}

function link(id: string): void {
  const module = moduleAt(id);
  if (module.isLinked) return;
  module.isLinked = true;
  const imports = module.start?.(module) ?? [];
  module.needs.forEach(link);
  listen(module.needs, imports);
}

function run(id: string): void {
  const module = moduleAt(id);
  if (module.failure) throw module.failure.error;
  if (module.hasBegun) return;
  module.hasBegun = true;
  try {
    module.needs.forEach(run);
    module.run();
  } catch (error) {
    module.failure = { error };
    throw error;
  }
  module.isDone = true;
  for (const name of module.listeners.keys()) push(module, name);
}

export function __use(needs: string[], imports: Import[]): void {
  needs.forEach(link);
  needs.forEach(run);
  listen(needs, imports);
}

type Instance = [getters: Record<string, () => unknown>, hoisted: string[], imports: Import[]];

export function __module(
  id: string,
  needs: string[],
  body: (changed: (name: string, value: unknown) => unknown) => Generator<Instance, Instance>,
): void {
  function start(module: Module): Import[] {
    const steps = body((name, value) => {
      push(module, name);
      return value;
    });
    const [getters, hoisted, imports] = steps.next().value;
    module.read = (name) => {
      try {
        return getters[name]?.();
      } catch {
        // In a cycle, its variable may not be declared yet.
        return undefined;
      }
    };
    module.run = () => steps.next();
    module.ready = new Set(hoisted);
    return imports;
  }
  add(id, { needs, start });
}

export function __namespace(
  id: string,
  needs: string[],
  members: [as: string, index: number, name: string][],
  stars: number[],
): void {
  const object = emptyNamespace();
  const read = (index: number, name: string) => moduleAt(needs[index]).read(name);
  for (const [as, index, name] of members) expose(object, as, () => read(index, name));
  add(id, {
    needs,
    ready: new Set(["*"]),
    required: () => object,
    read: (name) => (name === "*" ? object : object[name]),
    run() {
      for (const index of stars)
        for (const name of Object.keys(Object(read(index, "*"))))
          if (name !== "default") expose(object, name, () => read(index, name));
    },
  });
}

export function __common(id: string, targets: Targets<string>, body: (...values: unknown[]) => void): void {
  const module: { exports?: Exports; id: string } = { exports: {}, id };
  let namespace: Exports | undefined;
  function require(specifier: string): unknown {
    const target = targets[specifier];
    if (typeof target !== "string")
      throw Object.assign(new Error(whyMissing(target, specifier)), { code: "MODULE_NOT_FOUND" });
    __use([target], []);
    return moduleAt(target).required?.();
  }
  function read(name: string): unknown {
    const { exports } = module;
    if (name === "default") return exports?.__esModule && "default" in exports ? exports.default : exports;
    if (name !== "*") return exports?.[name];
    namespace ??= emptyNamespace();
    for (const key of ["default", ...(Object(exports) === exports ? Object.getOwnPropertyNames(exports) : [])])
      if (key !== "caller" && key !== "arguments") expose(namespace, key, () => read(key));
    for (const key in exports) expose(namespace, key, () => read(key));
    return namespace;
  }
  add(id, {
    read,
    required: () => module.exports,
    run: () => body.call(module.exports, module, module.exports, require),
  });
}

export const __loader = (targets: Targets<() => Promise<{ __all: unknown }>>) => async (specifier: string) => {
  const target = targets[specifier];
  if (typeof target !== "function") throw new Error(whyMissing(target, specifier));
  return (await target()).__all;
};

export const __process = {
  env: { NODE_ENV: "production" },
  browser: true,
  argv: [],
  version: "",
  versions: {},
  platform: "browser",
  cwd: () => "/",
  nextTick(work: (...values: unknown[]) => void, ...values: unknown[]): void {
    Promise.resolve().then(() => work(...values));
  },
};

export const __meta = {
  url: globalThis.location?.href ?? "file:///",
  env: { MODE: "production", PROD: true, DEV: false, SSR: false, BASE_URL: "/" },
};

export const global = globalThis;
