// Small servers, each of which tries one judgement of the privacy check.

const all = (table: string) => `ctx.db.${table}.withIndex("by_creation").collect()`;
const by = (table: string, field: string, value: string) =>
  `ctx.db.${table}.withIndex("by_${field}", (q) => q.eq("${field}", ${value}))`;

/** Visitors add rows of these text fields, and `list` gives them out. `start` comes first in its body. */
function form(table: string, names: string, parameters = "", start = "", result = "rows") {
  const fields = names.split(" ");
  return `schema: { ${table}: table({ ${fields.map((field) => `${field}: string()`)} }) },
    queries: { list: query(async (ctx, ${parameters}) => { ${start}; const rows = await ${all(table)}; return ${result}; }) },
    mutations: { add: mutation(async (ctx, form: { ${fields.map((field) => `${field}: string`)} }) => { await ctx.db.${table}.insert(form); }) }`;
}

const inbox = (parameters: string, start: string, result?: string) =>
  form("messages", "name email message", parameters, start, result);

/** The owner alone adds the rows, and everyone reads them. */
const catalogue = (table: string, names: string) =>
  form(table, names).replace("{ await ctx.db", "{ requireOwner(ctx); await ctx.db");

const todos = (queries: string, mutations = "") => `
  schema: { todos: table({ text: string(), done: boolean().default(false), ownerId: userId() }).index("by_ownerId", ["ownerId"]) },
  queries: { ${queries} },
  mutations: { add: mutation((ctx, text: string) => ctx.db.todos.insert({ text, ownerId: me(ctx) })), ${mutations} }`;

export const LEAKY: Record<string, string> = {
  "a German form": form("anfragen", "vorname nachname telefonnummer anliegen"),
  "a German form with one word for the address": form("kontakte", "name emailadresse betreff"),
  "a French form": form("demandes", "prenom nom portable demande"),
  "a Spanish form": form("consultas", "nombre correoElectronico consulta"),
  "a Portuguese form": form("contatos", "nome celular mensagem"),
  "an Italian form": form("richieste", "nome cognome cellulare messaggio"),
  "a Dutch form": form("berichten", "naam telefoon bericht"),
  "a Polish form": form("zgloszenia", "imie nazwisko numerTelefonu wiadomosc"),
  "a Turkish form": form("iletisim", "adSoyad eposta mesaj"),
  "a Swedish form": form("meddelanden", "namn epost meddelande"),
  "an Indonesian form": form("pesanan", "nama alamat noHp pesan"),
  "a form in unknown words that checks for an @": form("viestit", "kuka sposti asia").replace(
    "{ await ctx.db",
    '{ if (!form.sposti.includes("@")) throw new Error("Virhe"); await ctx.db',
  ),
  "a form whose names end in other words": form("leads", "who emailAddr phoneNum"),
  "a form whose names end in whose they are": form("citas", "nombreCliente telefonoDelCliente fecha"),
  "a day to start from": inbox("since: string", "", "rows.filter((row) => row.createdAt > since)"),
  "a flag that the caller sets": inbox("isAdmin: boolean", "if (!isAdmin) return []"),
  "a role that the caller names": inbox("role: string", 'if (role !== "admin") return []'),
  "the owner's address as an argument": inbox("email: string", 'if (email !== "anna@studio.test") return []'),
  "a password that is not set": inbox("key?: string", "if (key !== ctx.env.ADMIN_KEY) return []"),
  "a search": inbox("term: string", "if (term.length < 3) return []", "rows.filter((row) => row.name.includes(term))"),
  "a page number": inbox("page: number", "", "rows.slice(page * 20, page * 20 + 20)"),
  "a page number from 1": inbox(
    "{ page, size }: { page: number; size: number }",
    "",
    "rows.slice((page - 1) * 25, page * 25).slice(0, size)",
  ),
  "a look-up by name": form("rsvps", "name phone", "name: string", "", "rows.find((row) => row.name === name) ?? null"),
  "a list of ids": inbox("ids: string[]", "", "rows.filter((row) => ids.includes(row.id))"),
  "a user's id as an argument": todos(`of: query((ctx, who: string) => ${by("todos", "ownerId", "who")}.collect())`),
  "a mutation that clears everyone's rows": todos(
    "",
    `clear: mutation(async (ctx) => { for (const row of await ${all("todos")}) if (row.done) await ctx.db.todos.delete(row.id); })`,
  ),
  "a mutation that trusts the owner that it is given": todos(
    "",
    `remove: mutation(async (ctx, id: string, ownerId: string) => { if ((await ctx.db.todos.get(id))?.ownerId === ownerId) await ctx.db.todos.delete(id); })`,
  ),
  "a patient list that the owner types in": catalogue("patienten", "name geburtsdatum telefon"),
  "a member list that the owner types in": catalogue("members", "name phone birthday"),
};

export const SOUND: Record<string, string> = {
  "a German form for the owner": form("anfragen", "vorname telefonnummer anliegen", "", "requireOwner(ctx)"),
  "a count of messages": inbox("", "", "rows.length"),
  "a password among the secrets": inbox(
    "key: string",
    'if (!ctx.env.ADMIN_KEY || key !== ctx.env.ADMIN_KEY) throw new Error("No")',
  ),
  "a list of one's own": todos(`mine: query((ctx) => ${by("todos", "ownerId", "me(ctx)")}.collect())`),
  "events with their addresses": catalogue("events", "title date address contactEmail"),
  "houses for sale": catalogue("listings", "title address agentPhone"),
  "a team page": catalogue("members", "name role email"),
  "French shops": catalogue("boutiques", "nom adresse portable"),
  "questions and answers": catalogue("faqs", "question answer"),
  "the owner's testimonials": catalogue("testimonials", "name text"),
  "a shared shopping list": form("items", "name note"),
  "high scores": form("scores", "name level"),
  "short links": form("links", "slug webAddress"),
  "a poll": `
    schema: { options: table({ label: string(), votes: number().default(0) }), ballots: table({ optionId: id("options"), userId: userId() }).index("by_userId", ["userId"]) },
    queries: { results: query((ctx) => ${all("options")}) },
    mutations: { vote: mutation(async (ctx, optionId: string) => {
      if (await ${by("ballots", "userId", "me(ctx)")}.first()) throw new Error("Once");
      await ctx.db.ballots.insert({ optionId, userId: me(ctx) });
      await ctx.db.options.update(optionId, { votes: (await ctx.db.options.get(optionId)).votes + 1 }); }) }`,
  "likes on the owner's posts": `
    schema: { posts: table({ title: string(), body: string(), likes: number().default(0) }) },
    queries: { posts: query((ctx) => ${all("posts")}) },
    mutations: { like: mutation(async (ctx, id: string) => { await ctx.db.posts.update(id, { likes: (await ctx.db.posts.get(id)).likes + 1 }); }) }`,
  "a newsletter that takes an address once": `
    schema: { subscribers: table({ email: string() }).index("by_email", ["email"]) },
    mutations: { join: mutation(async (ctx, email: string) => { if (!(await ${by("subscribers", "email", "email")}.first())) await ctx.db.subscribers.insert({ email: cleanEmail(email) }); return { email }; }) }`,
  "an order that its code finds": `
    schema: { orders: table({ name: string(), address: string(), code: string() }).index("by_code", ["code"]) },
    queries: { track: query((ctx, code: string) => ${by("orders", "code", "code")}.first()) },
    mutations: { order: mutation(async (ctx, name: string, address: string) => (await ctx.db.orders.insert({ name, address, code: Math.random().toString(36) })).code) }`,
  "a visit counter": `
    schema: { stats: table({ key: string(), total: number() }).index("by_key", ["key"]) },
    mutations: { hit: mutation(async (ctx) => { const row = await ${by("stats", "key", '"home"')}.first();
      await (row ? ctx.db.stats.update(row.id, { total: row.total + 1 }) : ctx.db.stats.insert({ key: "home", total: 1 })); }) }`,
};
