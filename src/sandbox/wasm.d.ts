declare module "*/quickjs.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
