import { Unsupported } from "../errors.ts";

export const DAY = 86_400_000;

export interface Zone {
  /** How far its clocks are ahead of UTC at a time, in milliseconds. */
  offsetAt(time: number): number;
  nameAt(time: number): string;
}

export const fixedZone = (offset: number): Zone => ({ offsetAt: () => offset, nameAt: () => "UTC" });

export const UTC = fixedZone(0);

/** Reads an offset such as "+02:00" or "-0530". */
export function offsetOf(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d{1,2}):?(\d\d)?(?::\d\d)?$/.exec(text) ?? [];
  return (sign === "-" ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
}

/** The zone that a value of TZ names. */
export function zoneOf(timeZone = ""): Zone {
  if (/^(UTC0?)?$/.test(timeZone)) return UTC;
  function nameIn(locale: string, timeZoneName: "short" | "longOffset", time: number): string {
    try {
      return new Intl.DateTimeFormat(locale, { timeZone, timeZoneName }).formatToParts(time).at(-1)?.value ?? "";
    } catch {
      throw new Unsupported(`TZ=${timeZone}`, "Name a place, such as Europe/Paris.");
    }
  }
  return {
    offsetAt: (time) => offsetOf(nameIn("en-US", "longOffset", time)),
    // Each locale has letters only for the zones near it.
    nameAt: (time) =>
      ["en-US", "en-GB", "en-AU", "en-IN", "ja-JP"]
        .map((locale) => nameIn(locale, "short", time))
        .find((name) => /^[A-Z]+$/.test(name)) ?? nameIn("en-US", "longOffset", time).replace(/GMT|:00|:/g, ""),
  };
}
