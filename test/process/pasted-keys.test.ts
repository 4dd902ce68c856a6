import { createHash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { findKeys, replaceKeys } from "../../src/lib/pasted-keys.ts";

/** Letters and digits that are the same on each run. No key is written out, so that no scanner takes this file for a leak. */
const random = (length: number, seed = 0) =>
  createHash("shake256", { outputLength: length * 2 })
    .update(`${length}:${seed}`)
    .digest("base64")
    .replace(/\W/g, "")
    .slice(0, length);
const hex = (length: number) => Buffer.from(random(length), "base64").toString("hex").slice(0, length);
const pem = (kind: string) => `-----BEGIN ${kind}-----\n${random(64)}\n${random(30)}==\n-----END ${kind}-----`;
const UUID = "3f2b8c1e-9d4a-4e7b-a6c5-0b1d2e3f4a5b";

it.each([
  ["STRIPE_SECRET_KEY", `sk_live_${random(99)}`, "stripe"],
  ["STRIPE_SECRET_KEY", `rk_test_${random(24)}`, "stripe"],
  ["WEBHOOK_SECRET", `whsec_${random(32)}`],
  ["OPENAI_API_KEY", `sk-proj-${random(60)}_${random(60)}-A`, "openai"],
  ["OPENAI_API_KEY", `sk-${random(48)}`, "openai"],
  ["ANTHROPIC_API_KEY", `sk-ant-api03-${random(95)}`, "anthropic"],
  ["OPENROUTER_API_KEY", `sk-or-v1-${hex(64)}`, "openrouter"],
  ["GOOGLE_API_KEY", `AIza${random(35)}`, "google"],
  ["GITHUB_TOKEN", `ghp_${random(36)}`],
  ["GITHUB_TOKEN", `github_pat_${random(22)}_${random(59)}`],
  ["SLACK_TOKEN", `xoxb-1234567-7654321-${random(24)}`],
  ["SLACK_WEBHOOK_URL", `https://hooks.slack.com/services/T${random(8)}/B${random(8)}/${random(24)}`],
  ["AWS_ACCESS_KEY_ID", `AKIA${random(16).toUpperCase()}`],
  ["SENDGRID_API_KEY", `SG.${random(22)}.${random(43)}`],
  ["RESEND_API_KEY", `re_${random(8)}_${random(24)}`],
  ["TELEGRAM_BOT_TOKEN", `123456789:AA${random(33)}`],
  ["API_KEY", `gsk_${random(52)}`],
  ["API_TOKEN", `eyJ${random(33)}.eyJ${random(90)}.${random(43)}`],
  ["DATABASE_URL", "postgres://app:hunter2@db.internal:5432/app?ssl=true"],
  ["REDIS_URL", "rediss://:hunter2@cache.internal"],
  ["SMTP_URL", `smtps://resend:re_${random(8)}_${random(24)}@smtp.resend.com`],
  ["PRIVATE_KEY", pem("RSA PRIVATE KEY")],
  ["PRIVATE_KEY", pem("PRIVATE KEY").replaceAll("\n", "\\n")],
  ["PRIVATE_KEY", `-----BEGIN PRIVATE KEY-----\n${random(64)}`],
])("finds %s, whole (%#)", (name, value, service?: string) => {
  for (const text of [value, `Use "${value}" for it`, `Here it is: ${value}.\nThanks`])
    expect(findKeys(text).map((key) => [key.name, key.value, key.service])).toEqual([[name, value, service]]);
});

it.each([
  ["WEATHER_KEY=", hex(32), "WEATHER_KEY"],
  ["export MAPS_API_KEY='", UUID, "MAPS_API_KEY"],
  ["TWILIO=", random(32), "TWILIO"],
  ['{ "apiKey": "', random(20), "API_KEY"],
  ["SHOP_STRIPE = ", `sk_test_${random(24)}`, "SHOP_STRIPE"],
  ["My API key is ", hex(32), "API_KEY"],
  ['clientSecret: "', `${random(20)}!$${random(9)}`, "CLIENT_SECRET"],
  ["Here is my API key ", hex(32), "API_KEY"],
  ["The key for the weather is ", hex(32), "API_KEY"],
  ["**API key:**\n", hex(32), "API_KEY"],
  ["Authorization: Bearer ", random(40), "API_TOKEN"],
  ["https://api.example.com/weather?q=Oslo&appid=", hex(32), "APPID"],
])("takes the name from %s", (before, value, name) => {
  expect(findKeys(before + value)).toMatchObject([{ name, value }]);
});

it.each(["\n", "\r\n"])("takes each secret of a pasted .env whole, and leaves its settings (%j)", (end) => {
  const lines = [
    ["STRIPE_KEY=", `sk_test_${random(40)}`, ""],
    ["SESSION_SECRET=", `${random(18)}!#${random(18, 1)}`, "  # for cookies"],
    ['export DB_PASS="', "p@ss word$1", '"'],
    ["ADMIN_PASSWORD=", "correcthorsebattery", ""],
    ["SMTP_PASS=", "abcd efgh ijkl mnop", ""],
    ["BOT_TOKEN=", `4711:${random(30)}`, ""],
  ];
  const settings = [
    "PORT=3000",
    "EMPTY_KEY=",
    "SORT_KEY=createdAt",
    "DB_PASSWORD=$OTHER_PASSWORD",
    "A_SECRET=<fill-in>",
  ];
  const text = [...lines.map((parts) => parts.join("")), ...settings].join(end);
  const cleaned = lines.map(([start, , rest]) => `${start}${/(\w+)=/.exec(start)[1]}${rest}`);
  expect(replaceKeys(text, findKeys(text), ({ name }) => name)).toBe([...cleaned, ...settings].join(end));
});

it("takes a wanted secret whole, and takes no link, file or time for it", () => {
  const value = `${random(20)}!${random(8)}`;
  for (const text of [value, `It is "${value}".`, `SMS_KEY=${value}`])
    expect(findKeys(text, "SMS_KEY")).toMatchObject([{ name: "SMS_KEY", value }]);
  const link = `https://docs.example.org/d/${random(44)}/edit`;
  expect(findKeys(`See ${link} and src/Chat2Box.v2.tsx at 2026-01-31T10:00`, "SMS_KEY")).toEqual([]);
  expect(findKeys(`https://hooks.test/${random(7)}`, "HOOK_URL")).toMatchObject([{ name: "HOOK_URL" }]);
});

it("finds nearly every random value of 32 characters that is called a key", () => {
  const found = Array.from({ length: 500 }, (_, seed) => findKeys(`A_KEY=${random(32, seed)}`)).flat();
  expect(found.length).toBeGreaterThan(495);
});

it.each([
  `Revert ${hex(40)}`,
  `COMMIT=${hex(40)} GIT_SHA=${hex(40)} BASE=${hex(40)}`,
  `Row ${UUID} and USER=${UUID} and PROJECT_ID=${random(28)}`,
  `STRIPE_KEY=pk_live_${random(99)} and MAPBOX_TOKEN=pk.${random(60)}`,
  `NEXT_PUBLIC_MAPS_KEY=${random(32)} PRO_PRICE=price_${random(24)}`,
  `My publishable key is ${random(32)}`,
  `"integrity": "sha512-${random(86)}=="`,
  `sk_test_${"x".repeat(24)} or API_KEY=your_api_key_goes_here_123`,
  "postgres://user:password@localhost/db or smtp://me:<password>@host or https://a:$TOKEN@host",
  "See https://example.com:8443/a@b and git@github.com:me/app.git and mailto:a@b.example",
  "const apiKey = ctx.env.OPENWEATHER_API_KEY; token: generateSessionTokenForUser",
  `token = ctx.env.OAUTH2_TOKEN_V2; <li key="${UUID}">`,
  "Use the task-management-dashboard-with-drag-and-drop and risk_test_assessmentquestionnaire",
  `https://docs.google.com/spreadsheets/d/${random(44)}/edit`,
  pem("PUBLIC KEY"),
])("takes nothing in %s for a key", (text) => {
  expect(findKeys(text)).toEqual([]);
});

it("takes nothing in the starters and the guide for a key", () => {
  const files = globSync(["examples/**/*.{ts,tsx,md}", "kit/**/*.tsx", "src/shell/docs/*.md"]);
  expect(files.length).toBeGreaterThan(30);
  expect(files.flatMap((file) => findKeys(readFileSync(file, "utf8")))).toEqual([]);
});

it("names each of several keys once, and takes any random word for a secret that is wanted", () => {
  const [first, second, id] = [`ghp_${random(36)}`, `ghp_${random(36, 1)}`, `AKIA${random(16).toUpperCase()}`];
  const text = `${first} ${second} ${first} ${id} ${random(20)}/${random(19)}`;
  expect(replaceKeys(text, findKeys(text), ({ name }) => name)).toBe(
    "GITHUB_TOKEN GITHUB_TOKEN_2 GITHUB_TOKEN AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY",
  );
  expect(findKeys(`Here: ${hex(32)}`)).toEqual([]);
  expect(findKeys(`Here: ${hex(32)}`, "SMS_KEY")).toMatchObject([{ name: "SMS_KEY", value: hex(32) }]);
  expect(["SMS_KEY", "MY_GITHUB"].map((wanted) => findKeys(first, wanted)[0].name)).toEqual([
    "GITHUB_TOKEN",
    "MY_GITHUB",
  ]);
});

it.each(["a", "sk-", "A=", "a://b:", "-----BEGIN PRIVATE KEY-----", "key is ", "a."])(
  "reads a long run of %s",
  (unit) => {
    expect(findKeys(unit.repeat(100_000 / unit.length), "WANTED")).toEqual([]);
  },
);
