import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import * as fc from "fast-check";
import { beforeAll, beforeEach, expect, it } from "vitest";
import { previewOf } from "../support/socket.ts";
import { STUDIO, tableOf } from "../support/studio.ts";
import { owner } from "../support/worker.ts";

let studio: Awaited<ReturnType<typeof previewOf>>;
let [members, payments, samples]: ReturnType<typeof tableOf>[] = [];
const reset = () => owner.json("POST", `${studio.project.path}/preview/reset`);
const fieldsIn = (rows: object[]) => rows.map(({ id, createdAt, updatedAt, ...fields }) => fields);

beforeAll(async () => {
  studio = await previewOf(STUDIO);
  [members, payments, samples] = ["members", "payments", "samples"].map((name) => tableOf(owner, studio.project, name));
});
beforeEach(reset);

const PLAIN = 'payee,amount,paid\nCafé Zoë,1234.5,true\n"Rent, May",-800,false\n';
const ROWS = [
  { payee: "Café Zoë", amount: 1234.5, paid: true },
  { payee: "Rent, May", amount: -800, paid: false },
];
const GERMAN = "Payee;Amount;Paid\r\nCafé Zoë;1.234,50;WAHR\r\nRent, May;-800,00;FALSCH\r\n";

it.each<[string, string | Uint8Array]>([
  ["a byte order mark and mixed line ends", `\uFEFF${PLAIN.replace("\n", "\r\n")}`],
  ["an old Mac's line ends", PLAIN.replaceAll("\n", "\r")],
  ["semicolons and decimal commas", GERMAN],
  ["Windows-1252", Buffer.from(GERMAN.replace("1.234,50", "1.234,50 \x80"), "latin1")],
  ["UTF-16 with tabs", Buffer.from(`\uFEFF${GERMAN.replaceAll(";", "\t")}`, "utf16le")],
  ["sep=;", `sep=;\r\n${GERMAN}`],
  ["titles above", `Statement, May 2026;;\r\nPayee:;Studio\r\n;;\r\n${GERMAN}`],
  ["blank lines and a total below", `${GERMAN};;\r\nTotal;434,50;\r\n\r\nExported by the bank\r\n;;\r\n`],
  ["a sum with no name", `${PLAIN},434.5,\n`],
  ["a header on each page", GERMAN.replace("Rent", "Payee;Amount;Paid\r\nRent")],
  ["an accountant's numbers", 'payee,amount,paid\nCafé Zoë," $1,234.50 ",Yes\n"Rent, May",($800.00),No'],
  ["a bank's numbers", "payee;amount;paid\nCafé Zoë;CHF 1'234.50;x\nRent, May;800.00-;0"],
  ["quotes on every cell", '"payee","amount","paid","day"\n"Café Zoë","1 234,5","1",""\n"Rent, May","−800","0",""'],
  [
    "other headers, in another order",
    'Ref, PAÍD ,Amount (EUR),Pay-ee,\n7, y , 1234.5 , Café Zoë ,\n8,n,-800,"Rent, May",\n',
  ],
])("reads a file with %s", async (_, file) => {
  expect(await payments.put(file)).toMatchObject({ status: 200, added: 2, updated: 0, unchanged: 0 });
  expect(fieldsIn(await payments.rows())).toEqual(ROWS);
});

it.each<[string | Uint8Array, string]>([
  ["payee;amount\nA;1,234\nB;5", 'Line 2, column B (amount): "1,234" could be 1234 or 1.234'],
  ["payee,amount\nA,5\nB,1.234", 'Line 3, column B (amount): "1.234" could be 1.234 or 1234'],
  ["payee;amount\nA;1,5\nB;2.5\nC;1.234", 'Line 4, column B (amount): "1.234" could be'],
  ['payee,amount\n"Two\nlines",1\nB,lots', 'Line 4, column B (amount): "lots" is not a number'],
  ["payee,amount\nA,12%", "is a percentage"],
  ["payee,amount\nA,1\nB,2\nC,01/02/2026", 'Line 4, column B (amount): "01/02/2026" is a date, in a column of numbers'],
  ["payee,amount\nA,$1\nB,€2", '"€2" is in €, and a line above is in $'],
  ["payee,amount\nA,12€50", '"12€50" is not a number'],
  ["payee,amount\nA,5 EUR 100", '"5 EUR 100" is not a number'],
  ["payee,amount\nA,4111111111111111111", "has more digits than a number field keeps"],
  ["payee,amount\nA,411 111 111 111 111 111", "has more digits than a number field keeps"],
  ["payee,amount\nA,1.23457E+17", "has lost digits in Excel"],
  ['amount,payee,day\n1, "Rent, May"', "Line 2, column B: a space stands before"],
  ["payee,amount\nA,1.76723E+12", "has lost digits in Excel"],
  ["payee,amount\nA,\nB,1", "Line 2, column B (amount): it is empty, and amount needs a value"],
  ["payee,amount,paid\nA,1,perhaps", 'Line 2, column C (paid): "perhaps" is neither yes nor no'],
  ["payee,amount,paidAt\nA,1,01/02/2026", "could be 2026-02-01 or 2026-01-02"],
  [
    "payee,amount,paidAt\nA,1,2026-01-01\nB,1,2026-01-02\nC,1,2026-02-30",
    'Line 4, column C (paidAt): "2026-02-30" is not a date',
  ],
  ["payee,paid\nA,yes", "No column goes to amount"],
  ["Name,Sum\nA,1", "No column is named as a field (payee, amount"],
  ["payee,amount\nA,1\nB,1,50\nC,2", "Line 3, column C: this line has more cells than the header"],
  ['payee,amount\nA,1\nB,"2\nC,3', "Line 3, column B: a quote opens this cell"],
  ["id,payee,amount\na,A,1\na,B,2", 'Line 3, column A (id): line 2 has the id "a" too'],
  [`payee,amount\nA,1\n${"x".repeat(70_000)},2`, "Line 3: payments.payee is too long"],
  ["payee,amount\n", "There are no rows below the header"],
  ["\r\n,,\r\n", "This file is empty"],
  [Buffer.from("PK\x03\x04rest"), "is a workbook or a zip"],
])("imports nothing of file %#, and names the cause", async (file, cause) => {
  expect(await payments.put(file)).toMatchObject({ status: 400, error: { message: expect.stringContaining(cause) } });
  expect(await payments.rows()).toEqual([]);
});

it("reads what is unclear as the rest of its column is written, or as it is told", async () => {
  const read = async (cells: string[], field: string, query = {}) => {
    const file = [`payee;${field}`, ...cells.map((cell) => `A;${cell}`)].join("\n");
    const { sample, problems } = await payments.preview(file, {
      fill: field === "amount" ? {} : { amount: "1" },
      ...query,
    });
    return problems[0] ?? sample.map(({ cells }) => cells[1]).join(" ");
  };
  const timesIn = async (cells: string[], query: object) => {
    await reset();
    await payments.put(["payee;amount;paidAt", ...cells.map((cell) => `A;1;${cell}`)].join("\n"), query);
    return (await payments.rows()).map(({ paidAt }) => paidAt);
  };
  const times = (...all: string[]) => all.map(Date.parse);
  expect(await read(["1.234", "0,5"], "amount")).toBe("1234 0.5");
  expect(await read(["1.234", "0.500"], "amount")).toBe("1.234 0.5");
  expect(await read(["1,234", "12,34,567"], "amount")).toBe("1234 1234567");
  expect(await read(["1,234"], "amount", { formats: { 2: "decimalComma" } })).toBe("1.234");
  expect(await read(["1.5"], "amount", { formats: { 2: "decimalComma" } })).toContain(
    "not a number with a decimal comma",
  );
  expect(await timesIn(["01.02.2026", "13.07.26 18:30"], { timeZone: "Europe/Berlin" })).toEqual(
    times("2026-02-01T00:00+01:00", "2026-07-13T18:30+02:00"),
  );
  expect(
    await timesIn(["3/8/2026 3:30 AM", "Nov 1, 2026 1:30 am", "2026-05-01T10:00:00Z"], {
      timeZone: "America/New_York",
      formats: { 3: "monthFirst" },
    }),
  ).toEqual(times("2026-03-08T03:30-04:00", "2026-11-01T01:30-04:00", "2026-05-01T10:00Z"));
  expect(await read(["01/02/2026"], "day")).toBe("01/02/2026");
  expect(await read(["01/02/2026"], "day", { formats: { 2: "dayFirst" } })).toBe("2026-02-01");
});

it("previews a bank's file without writing, and imports it as it is told, once", async () => {
  const file = "Konto;DE12\n\nTag;Empfänger;Betrag\n30.04.2026;Miete;-800,00\n02.05.2026;Total;-45,10\n;Saldo;12,00\n";
  expect(await payments.preview(file)).toMatchObject({
    headerLine: 3,
    columns: [{ header: "Tag", example: "30.04.2026", field: null }, {}, {}],
    missing: ["payee", "amount"],
    leftOut: [
      { line: 1, why: "title" },
      { line: 6, why: "end", text: "Saldo · 12,00" },
    ],
    problemCount: 1,
  });
  const query = { fields: { 2: "payee", 3: "amount" }, fill: { paid: "yes" } };
  expect(await payments.preview(file, query)).toMatchObject({
    added: 2,
    problems: [],
    notes: [expect.stringContaining("Line 5 may be a total")],
  });
  expect(await payments.preview(file, { ...query, keepLastLines: true })).toMatchObject({ added: 3 });
  expect(await studio.socket.query("payees")).toEqual([]);

  const put = () => payments.put(file, query, { "Idempotency-Key": "may" });
  expect(await Promise.all([put(), put()])).toMatchObject([{ added: 2 }, { added: 2 }]);
  expect(fieldsIn(await payments.rows())).toEqual([
    { payee: "Miete", amount: -800, paid: true },
    { payee: "Total", amount: -45.1, paid: true },
  ]);
  await expect.poll(() => studio.socket.latest("payees")).toEqual(["Miete", "Total"]);
  await evictDurableObject(env.APP_HOSTS.getByName(`preview:${studio.project.id}`));
  expect(await put()).toMatchObject({ added: 2 });
  expect(await payments.rows()).toHaveLength(2);
  expect((await payments.preview(file, query)).importedAt).toMatch(/^\d{4}-/);
});

it("takes a file with no header, and lists, choices and an object's columns as people type them", async () => {
  await payments.put("05/13/2026,-4.50,Coffee\n05/14/2026,20,Refund", { fields: { 2: "amount", 3: "payee" } });
  expect((await payments.rows()).map(({ payee }) => payee)).toEqual(["Coffee", "Refund"]);
  const file = 'Name,Plan,Tags,City,Class ID\nAna,PLUS,"a, b;c",Porto,Yoga\nBo,,,,';
  expect((await members.preview(file)).notes).toEqual([
    expect.stringContaining('"Yoga" in column E (Class ID) is not the id'),
  ]);
  await members.put(file);
  expect(fieldsIn(await members.rows())).toEqual([
    {
      name: "Ana",
      plan: "plus",
      balance: 0,
      active: true,
      tags: ["a", "b", "c"],
      address: { city: "Porto" },
      classId: "Yoga",
    },
    { name: "Bo", plan: "basic", balance: 0, active: true, tags: [] },
  ]);
  expect((await members.put("name,plan\nCy,gold")).error.message).toContain('"gold" is not one of basic, plus');
});

it("changes the rows that an id column names only when allowed, and only in the file's columns", async () => {
  const ana = await members.add({ name: "Ana", email: "ana@example.com", address: { city: "Porto", zip: "4000" } });
  const bo = await members.add({ name: "Bo" });
  const file = `id,name,email,address.city\n${ana.id},Ana Reis,,Faro\n${bo.id},Bo,,\n7,Cy,,\n,Di,,`;
  expect(await members.put(file)).toMatchObject({
    status: 409,
    error: { message: expect.stringContaining("change 1 row") },
  });
  expect(await members.put(file, { update: true })).toMatchObject({ added: 2, updated: 1, unchanged: 1 });
  const [first, ...rest] = await members.rows();
  expect(first).toEqual({
    ...ana,
    name: "Ana Reis",
    email: undefined,
    address: { city: "Faro", zip: "4000" },
    updatedAt: expect.any(String),
  });
  expect(rest).toMatchObject([bo, { id: "7" }, { name: "Di" }]);
  const { notes } = await members.preview(`id,name,updatedAt\n${ana.id},Ana,${ana.updatedAt}`);
  expect(notes).toEqual([expect.stringContaining("1 row changed after this file was exported")]);
});

it("names each line that a unique index refuses, and lets two rows swap their values", async () => {
  const [ana, bo] = [await members.add({ name: "Ana", email: "a@x" }), await members.add({ name: "Bo", email: "b@x" })];
  const file = "name,email\nCy,c@x\nDi,a@x\nEd,c@x\nFa,\nGil,";
  const problems = [
    `Line 3, column B (email): the table's row ${ana.id} has the same email, which must be unique`,
    "Line 4, column B (email): line 2 has the same email, which must be unique",
  ];
  expect((await members.preview(file)).problems).toEqual(problems);
  expect((await members.put(file)).error.message).toBe(["Nothing was imported.", ...problems].join("\n"));
  expect(await members.rows()).toEqual([ana, bo]);
  expect(await members.put(`id,email\n${ana.id},b@x\n${bo.id},a@x`, { update: true })).toMatchObject({ updated: 2 });
});

it.each([
  [
    "more lines above it than in it",
    "Bank;X\nIBAN;Y\nName;Z\nSort;Date\nFrom;Y\n\nDay;Text;Sum;Unit\n1.2.2026;A;-2,00;EUR",
    7,
    [8],
  ],
  [
    "a line of figures above it",
    '="0234";21/11/2025;36;1,5 EUR\n\nJour;Texte;Montant\n1/2/2026;A;5,00\n2/2/2026;B;-8,10',
    3,
    [4, 5],
  ],
  ["a column with no name", ",Text,Sum\n0,A,1\n1,B,2", 1, [2, 3]],
  ["a line of units", "Text,Sum\n,(EUR)\nA,1", 1, [3]],
  ["one column of text with commas", "Payee\nCosta, Maria\nReis, Ana", 1, [2, 3]],
])("finds a table with %s", async (_, file, headerLine, lines) =>
  expect(await payments.preview(file)).toMatchObject({ headerLine, sample: lines.map((line) => ({ line })) }),
);

it.each([
  ["day\nA,1,01/02/2026", "stay as they are written"],
  ["paidAt\nA,1,46054", '"46054" in column C (paidAt) is stored as that number'],
  ["paid\nA,1,n/a", '"n/a" in line 2, column C (paid), counts as an empty cell'],
  ["day\nA,1,3.51912E+11", "may have lost digits in Excel"],
  ["paid\nA,1", "Line 2 is short of cells"],
])("imports %j with a note", async (rest, note) =>
  expect(await payments.preview(`payee,amount,${rest}`)).toMatchObject({
    added: 1,
    notes: [expect.stringContaining(note)],
  }),
);

it("takes a last line with no figure for a row, and says which lines an import left out", async () => {
  expect(await members.put("name,email\nAna,a@x\nSoma Patel,")).toMatchObject({ added: 2 });
  expect(await payments.put(`${PLAIN}Total,434.5,`)).toMatchObject({ added: 2, leftOut: [{ line: 4, why: "end" }] });
});

it("notes a line whose cells a stray separator may have moved, but not a separator that ends every line", async () => {
  const notesOn = async (lines: string) => (await payments.preview(`payee,amount,day\n${lines}`)).notes;
  expect(await notesOn("A,1,\nB,1,50,\nC,2,")).toEqual([expect.stringContaining("Line 3 has more cells than")]);
  expect(await notesOn("A,1,,\nB,1,,")).toEqual([]);
});

it("does not guess whether a comma in a list of numbers parts two of them", async () => {
  const read = async (cell: string) => {
    const { problems, sample } = await samples.preview(`text,amount,scores\nA,1,"${cell}"`);
    return problems[0] ?? sample[0].cells[2];
  };
  for (const cell of ["100,200,300", "1,5"]) expect(await read(cell)).toContain("could be one number or several");
  for (const cell of ["1,5; 2", "1.5, 2", "[1.5,2]"]) expect(await read(cell)).toBe("1.5, 2");
  expect(await read("1;".repeat(500_000))).toContain("is too long for a list");
});

it("writes no text that a spreadsheet would run, and leaves numbers as numbers", async () => {
  const texts = [
    "=1+1",
    "+351 912",
    "-2+3",
    "@SUM(A1)",
    "\t=1",
    " =1",
    "'=1",
    "007",
    "a;=1+1",
    "a\n-cmd|x",
    "a\n- milk",
    "\0=1",
    "a;\0=1",
  ];
  for (const payee of texts) await payments.add({ payee, amount: -1.234 });
  const middles = (file: string) => file.split(/\r\n[\w-]{36}./).map((line) => line.replace(/.{4}\d{4}-\d\d-.*/s, ""));
  expect(middles(await payments.exported({ order: "asc" }))).toEqual([
    "\uFEFFid,payee,amount,paid,paidAt,day,createdAt,updatedAt",
    ...[
      "'=1+1",
      "'+351 912",
      "'-2+3",
      "'@SUM(A1)",
      `"'\t'=1"`,
      "' =1",
      "''=1",
      "'007",
      "a;'=1+1",
      `"a\n'-cmd|x"`,
      '"a\n- milk"',
      "'\0=1",
      "a;'\0=1",
    ].map((cell) => `${cell},-1.2340`),
  ]);
  expect(middles(await payments.exported({ separator: "semicolon", search: "007" }))[1]).toBe("'007;-1,2340");
  expect((await owner.request(payments.url("csv", { sort: "nothing" }))).status).toBe(400);
});

it.each(["comma", "semicolon"])("imports its own export, with a %s, to the very same rows", async (separator) => {
  const pieces = [
    "=",
    "+",
    "-",
    "@",
    "'",
    '"',
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "\r\n",
    " ",
    "(",
    "[",
    "0",
    "7",
    "é",
    "😀",
    "\uFEFF",
    "\0",
    "Total",
    "null",
    "text",
    "1/2/2026",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(""));
  const amount = fc.oneof(
    fc.float({ noNaN: true, noDefaultInfinity: true }),
    fc.integer({ min: -99_999, max: 99_999 }).map((n) => n / 1000),
    fc.constantFrom(1e-7, -1e21, 1.234e-7, 1.234e25),
  );
  const some = { requiredKeys: [] };
  const row = fc.record({
    text,
    amount,
    note: fc.option(text),
    words: fc.option(fc.array(text, { maxLength: 3 })),
    scores: fc.array(amount, { maxLength: 2 }),
    extra: fc.option(fc.record({ flag: fc.boolean(), hint: text }, some)),
    place: fc.option(fc.record({ city: text, floor: amount }, { requiredKeys: ["city"] })),
  });
  for (const values of await fc.sample(row, { numRuns: 120, seed: 19 })) await samples.add(values);
  const [before, file] = [await samples.rows(), await samples.exported({ separator })];
  await reset();
  await samples.put(file);
  expect(await samples.rows()).toEqual(before);
  expect(await samples.put(file)).toEqual({ status: 200, added: 0, updated: 0, unchanged: 120 });
});

it("takes 10,000 rows and 5 MB, and no more", async () => {
  const lines = (rows: number) => `payee,amount\n${"A,1\n".repeat(rows)}`;
  expect(await payments.preview(lines(10_000))).toMatchObject({ added: 10_000, problems: [] });
  for (const rows of [10_001, 1_000_000])
    expect(await payments.put(lines(rows))).toMatchObject({
      status: 413,
      error: { message: expect.stringContaining("10,000 rows") },
    });
  expect(await payments.preview(lines(2) + ",\r\n".repeat(1_000_000))).toMatchObject({ added: 2 });
  const wide = (cells: number) => payments.preview(`payee,amount\nA,1${",".repeat(cells - 2)}\nB,2`);
  expect(await wide(50_000)).toMatchObject({ added: 2 });
  for (const cells of [50_001, 1_000_000]) expect((await wide(cells)).error.message).toContain("Line 2 has more");
  const padded = (bytes: number) => `payee,amount,other\n${`A,1,${"x".repeat(9995)}\n`.repeat(500)}`.slice(0, bytes);
  expect(await payments.preview(padded(5_000_000))).toMatchObject({ added: 500 });
  expect(await payments.put(padded(5_000_001))).toMatchObject({
    status: 413,
    error: { message: "A CSV file holds at most 5 MB" },
  });
});
