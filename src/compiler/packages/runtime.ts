/**
 * The chunk that runs the others' modules, as text, since it ships with each build and must match the linker that made it.
 *
 * An ES module is a generator. Its first step hoists its functions, as instantiation does, and yields getters for its exports and
 * setters for its imports. Its second step is its body. An export's value is pushed to those setters whenever it changes.
 */
export const RUNTIME = `
const records = new Map();
const add = (id, record) => records.set(id, { needs: [], listeners: new Map(), ready: new Set(), ...record });
const isObject = (value) => Object(value) === value;
const expose = (object, name, get) => name in object || Object.defineProperty(object, name, { get, enumerable: true });
const emptyNamespace = () => Object.create(null, { __esModule: { value: true }, [Symbol.toStringTag]: { value: "Module" } });

function push(record, name) {
  record.ready.add(name);
  for (const set of record.listeners.get(name) ?? []) set(record.read(name));
}
function listen(needs, imports) {
  for (const [index, name, set] of imports) {
    const record = records.get(needs[index]);
    if (!record.listeners.has(name)) record.listeners.set(name, []);
    record.listeners.get(name).push(set);
    if (record.isDone || record.ready.has(name)) set(record.read(name));
  }
}
function link(id) {
  const record = records.get(id);
  if (record.isLinked) return;
  record.isLinked = true;
  const imports = record.start?.(record) ?? [];
  record.needs.forEach(link);
  listen(record.needs, imports);
}
function run(id) {
  const record = records.get(id);
  if (record.failure) throw record.failure.error;
  if (record.hasBegun) return;
  record.hasBegun = true;
  try {
    record.needs.forEach(run);
    record.run();
  } catch (error) {
    record.failure = { error };
    throw error;
  }
  record.isDone = true;
  for (const name of record.listeners.keys()) push(record, name);
}

export function __use(needs, imports) {
  needs.forEach(link);
  needs.forEach(run);
  listen(needs, imports);
}

export const __module = (id, needs, body) => add(id, { needs, start(record) {
  const steps = body((name, value) => {
    push(record, name);
    return value;
  });
  const [getters, hoisted, imports] = steps.next().value;
  record.read = (name) => { try { return getters[name](); } catch {} };
  record.run = () => steps.next();
  record.ready = new Set(hoisted);
  return imports;
} });

export function __namespace(id, needs, members, stars) {
  const object = emptyNamespace();
  const read = (index, name) => records.get(needs[index]).read(name);
  for (const [as, index, name] of members) expose(object, as, () => read(index, name));
  add(id, { needs, ready: new Set(["*"]), required: () => object, read: (name) => name === "*" ? object : object[name], run() {
    for (const index of stars)
      for (const name of Object.keys(read(index, "*"))) if (name !== "default") expose(object, name, () => read(index, name));
  } });
}

export function __common(id, targets, body) {
  const module = { exports: {}, id };
  let namespace;
  function require(specifier) {
    const target = targets[specifier];
    if (typeof target !== "string")
      throw Object.assign(new Error(target?.[0] ?? 'Cannot find module "' + specifier + '"'), { code: "MODULE_NOT_FOUND" });
    __use([target], []);
    return records.get(target).required();
  }
  function read(name) {
    const { exports } = module;
    if (name === "default") return exports?.__esModule && "default" in exports ? exports.default : exports;
    if (name !== "*") return exports?.[name];
    namespace ??= emptyNamespace();
    for (const key of ["default", ...(isObject(exports) ? Object.getOwnPropertyNames(exports) : [])])
      if (key !== "caller" && key !== "arguments") expose(namespace, key, () => read(key));
    for (const key in exports) expose(namespace, key, () => read(key));
    return namespace;
  }
  add(id, { read, required: () => module.exports, run: () => body.call(module.exports, module, module.exports, require) });
}

export const __loader = (targets) => async (specifier) => {
  const target = targets[specifier];
  if (typeof target !== "function") throw new Error(target?.[0] ?? 'Cannot find module "' + specifier + '"');
  return (await target()).__all;
};

export const __process = {
  env: { NODE_ENV: "production" }, browser: true, argv: [], version: "", versions: {}, platform: "browser", cwd: () => "/",
  nextTick(work, ...values) { Promise.resolve().then(() => work(...values)); },
};
export const __meta = {
  url: globalThis.location?.href ?? "file:///",
  env: { MODE: "production", PROD: true, DEV: false, SSR: false, BASE_URL: "/" },
};
export const global = globalThis;
`.replace(/^\s+/gm, "");

export const RUNTIME_NAMES = "__use,__module,__namespace,__common,__loader,__process,__meta,global";
