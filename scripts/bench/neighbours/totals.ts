import { addBookings, askOnce, BOOKINGS, wordAt } from "../bookings.ts";
import { deploy } from "../rig.ts";
import { connect } from "../socket.ts";
import { GUEST_BUDGET_MS, type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const ROWS = 50_000;
const ADMIN_ROWS = 5000;

export const scenarios: Scenario[] = [
  {
    name: (scale) => `Sum, group and search ${(ROWS * scale).toLocaleString("en-US")} rows, ten times`,
    maxWaitMs: SHORT_WAIT_MS,
    async prepare(rig, scale, cleanUp) {
      const client = await connect(await deploy(await rig.projectOf(BOOKINGS)));
      cleanUp.defer(client.close);
      await addBookings(client, ROWS * scale);
      return async () => {
        let worst = 0;
        for (let round = 0; round < 10; round++) {
          worst = Math.max(worst, (await askOnce(client, "sum")).ms);
          await askOnce(client, "groups");
          // Most rows have this word.
          await askOnce(client, "search", [wordAt(1), { ownerId: "user1" }]);
        }
        return `The longest sum: ${worst.toFixed(0)} ms`;
      };
    },
  },
  {
    name: (scale) =>
      `Insert ${(ADMIN_ROWS * scale).toLocaleString("en-US")} searchable rows, and four admins read 5,000`,
    maxWaitMs: GUEST_BUDGET_MS,
    async prepare(rig, scale, cleanUp) {
      const url = await deploy(await rig.projectOf(BOOKINGS));
      const [writer, ...admins] = [await connect(url), ...(await Promise.all([1, 2, 3, 4].map(() => connect(url))))];
      for (const client of [writer, ...admins]) cleanUp.defer(client.close);
      return async () => {
        await addBookings(writer, ADMIN_ROWS * scale);
        // Each asks for another number, so that none shares a run.
        const asked = await Promise.all(admins.map((admin, n) => askOnce(admin, "admin", [ADMIN_ROWS - n])));
        return `The slowest page: ${Math.max(...asked.map(({ ms }) => ms)).toFixed(0)} ms`;
      };
    },
  },
];
