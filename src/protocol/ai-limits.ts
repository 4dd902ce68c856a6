export const DEFAULT_AI_LIMITS = { dailyDollars: 2, visitorCalls: 30 };

/** Preview is another object than the live app, so each keeps to a part of the cap. */
export const AI_SHARES = { live: 0.8, preview: 0.2 };

/** For a model whose price is not known. Few cost more. */
export const ASSUMED_PRICE = { input: 5, output: 25 };
