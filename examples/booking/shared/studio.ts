export const STUDIO = "Low Tide Yoga";
export const TIME_ZONE = "Europe/Lisbon";
export const CURRENCY = "eur";

export const PACKS = [
  { id: "one", name: "Single class", classes: 1, cents: 1500 },
  { id: "five", name: "Five classes", classes: 5, cents: 6500 },
  { id: "ten", name: "Ten classes", classes: 10, cents: 11000 },
] as const;

export const MAX_PLACES = 40;
export const MAX_WAITING = 20;
export const MAX_TITLE_LENGTH = 60;
export const CHART_WEEKS = 8;

export const formatPrice = (cents: number) =>
  (cents / 100).toLocaleString("en-IE", {
    style: "currency",
    currency: CURRENCY,
    minimumFractionDigits: cents % 100 === 0 ? 0 : 2,
  });
