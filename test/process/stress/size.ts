const isLong = import.meta.env.MODE === "long";

/** `npm test` runs the short form on one seed. `npm run stress` runs the long one, on `SEED` if that is set. */
export const sized = (short: number, long: number) => (isLong ? long : short);
export const seed = Number(process.env.SEED ?? 1);
