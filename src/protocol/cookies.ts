/** Whether a cookie is one of the builder's or its hosting's, which an app may neither read nor set. */
export const isHostsCookie = (name: string): boolean =>
  /^(?:__host-|__secure-)?(?:lakebed_|capsule_builder)/i.test(name.trim());
