/** workerd compiles an imported `.wasm` file when the Worker loads. */
declare module "*.wasm" {
  const compiled: WebAssembly.Module;
  export default compiled;
}
