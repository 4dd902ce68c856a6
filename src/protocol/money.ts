// Amounts as Stripe counts them, from https://docs.stripe.com/currencies. That is not always as ISO 4217 does.

const ZERO_DECIMAL = "bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf".split(" ");
const THREE_DECIMAL = "bhd jod kwd omr tnd".split(" ");
/** These are counted in hundredths, and charged in whole units. */
const WHOLE_UNITS = ["isk", "ugx"];

const USUAL_MINIMUM = 50;
const MINIMUMS: Record<string, number> = {
  ...{ aed: 200, czk: 1500, dkk: 250, gbp: 30, hkd: 400, huf: 17_500, mxn: 1000 },
  ...{ myr: 200, nok: 300, pln: 200, ron: 200, sek: 300, thb: 1000 },
};

/** Eight digits, which every payment method takes. */
export const MAX_CENTS = 99_999_999;

/** Stripe holds a charge to the minimum of the currency that the account is paid out in, so it may still refuse this. */
export const minimumOf = (currency: string): number => MINIMUMS[currency] ?? USUAL_MINIMUM;

/** An amount is a multiple of this. */
export const stepOf = (currency: string): number =>
  WHOLE_UNITS.includes(currency) ? 100 : THREE_DECIMAL.includes(currency) ? 10 : 1;

export const decimalsOf = (currency: string): number =>
  ZERO_DECIMAL.includes(currency) ? 0 : THREE_DECIMAL.includes(currency) ? 3 : 2;

export function formatMoney(cents: number, currency: string): string {
  const digits = decimalsOf(currency);
  const options = {
    style: "currency",
    currency,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  } as const;
  return (cents / 10 ** digits).toLocaleString("en-US", options);
}
