/** `crypto.randomUUID` is missing where the builder is reached over plain HTTP. */
export const newId = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");
