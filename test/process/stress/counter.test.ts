import { expect, it } from "vitest";
import { connect } from "../../../scripts/bench/socket.ts";
import { startBuilder } from "../../support/agent.ts";
import { sized } from "./size.ts";
import { add, deployTally } from "./tally.ts";

const { owner } = await startBuilder({ APP_REQUESTS_PER_MINUTE: "1000000" });

it("ends at the exact total when 200 clients add to one counter", async () => {
  const { url, stored } = await deployTally(owner);
  const clients = await Promise.all(Array.from({ length: 200 }, () => connect(url)));
  const marks = clients.map((_, client) => Array.from({ length: sized(2, 25) }, (_, n) => `${client}-${n}`));
  await Promise.all(
    clients.map(async (client, n) => {
      for (const mark of marks[n]) await client.must(add(mark));
      client.close();
    }),
  );
  expect(await stored()).toEqual({ totals: [marks.flat().length], marks: marks.flat().sort() });
});
