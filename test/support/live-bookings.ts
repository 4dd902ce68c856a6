import { expect } from "vitest";
import { EUROS } from "./bookings.ts";
import { liveOf } from "./socket.ts";
import { anonymous, owner } from "./worker.ts";

export const BOOKED = [
  { id: "a", name: "Ada Lovelace", euros: 12 },
  { id: "b", name: "Bo", euros: 0.5 },
];
export const CARRY = { confirm: ["migrate:bookings.euros"] };

/** A live app of `bookings`, with rows. */
export async function liveBookings(files = EUROS, rows: object[] = BOOKED) {
  const app = await liveOf(files);
  const put = (file: object, query = "") => app.call("PUT", `/data${query}`, { format: 1, ...file });
  if (rows.length > 0) await put({ tables: { bookings: rows } });
  return {
    ...app,
    put,
    column: async (field: string) =>
      (await app.call("GET", "/data")).tables.bookings
        .sort((a, b) => String(a.name).localeCompare(b.name))
        .map((row) => row[field]),
    add: (row: object) => anonymous(`${app.url}add`, { method: "POST", body: JSON.stringify(row) }),
    /** The reply to a request that must be refused. */
    async refused(method: string, route: string, body?: object) {
      const response = await owner.requestJson(method, `${app.project.path}/live${route}`, body);
      expect(response.ok).toBe(false);
      return response.json();
    },
  };
}
