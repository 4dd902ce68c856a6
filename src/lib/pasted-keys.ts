/** A key in a person's text. */
export interface PastedKey {
  value: string;
  /** For a sentence, as in "a Stripe key". */
  what: string;
  /** A name for it as a secret. */
  name: string;
  /** Set where a connection takes such a key. */
  service?: Service;
}

type Service = "stripe" | "anthropic" | "openrouter" | "openai" | "google";

type Shape = [pattern: RegExp, what: string, name: string, service?: Service];

/** A key starts a word, or follows JSON's `\n`. That also keeps a search from starting again at each character of a long one. */
const word = ({ source }: RegExp) => new RegExp(`(?<=^|[^\\w-]|\\\\n)(?:${source})(?![\\w-])`, "g");

const PEM =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){40,16000}-----END [A-Z ]{1,50}-----|(?:(?:\s|\\n){1,8}[\w+/=]{40,})+)/g;

/** Where two overlap, the earlier counts. */
const SHAPES: Shape[] = [
  [word(/[sr]k_(?:live|test)_\w{16,}/), "a Stripe key", "STRIPE_SECRET_KEY", "stripe"],
  [word(/whsec_[A-Za-z\d+/=]{24,}/), "a webhook's secret", "WEBHOOK_SECRET"],
  [word(/sk-ant-[\w-]{24,}/), "an Anthropic key", "ANTHROPIC_API_KEY", "anthropic"],
  [word(/sk-or-[\w-]{24,}/), "an OpenRouter key", "OPENROUTER_API_KEY", "openrouter"],
  [word(/sk-(?:proj|svcacct|admin)-[\w-]{24,}|sk-[A-Za-z\d]{48}/), "an OpenAI key", "OPENAI_API_KEY", "openai"],
  [word(/sk[-_][A-Za-z\d]{32,}/), "a key", "API_KEY"],
  [word(/AIza[\w-]{35}/), "a Google key", "GOOGLE_API_KEY", "google"],
  [word(/GOCSPX-[\w-]{24,}/), "a Google client's secret", "GOOGLE_CLIENT_SECRET"],
  [word(/gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{40,}/), "a GitHub token", "GITHUB_TOKEN"],
  [word(/(?:xox[a-z]|xapp)-\d[\w-]{16,}/), "a Slack token", "SLACK_TOKEN"],
  [word(/https:\/\/hooks\.slack\.com\/\w+\/[\w/]{30,}/), "a Slack webhook", "SLACK_WEBHOOK_URL"],
  [word(/https:\/\/discord(?:app)?\.com\/api\/webhooks\/\d+\/[\w-]{30,}/), "a Discord webhook", "DISCORD_WEBHOOK_URL"],
  [word(/(?:AKIA|ASIA)[A-Z\d]{16}/), "an AWS key's id", "AWS_ACCESS_KEY_ID"],
  [word(/SG\.[\w-]{16,}\.[\w-]{30,}/), "a SendGrid key", "SENDGRID_API_KEY"],
  [word(/re_[A-Za-z\d]{6,12}_[A-Za-z\d]{20,}/), "a Resend key", "RESEND_API_KEY"],
  [word(/\d{8,10}:AA[\w-]{33}/), "a Telegram bot's token", "TELEGRAM_BOT_TOKEN"],
  [word(/(?:gsk_|hf_|xai-|pplx-|ntn_|shpat_|npm_|r8_|key-)[A-Za-z\d]{32,}|glpat-[\w-]{20,}/), "a key", "API_KEY"],
  [word(/eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}/), "a key", "API_TOKEN"],
];

const URL_WITH_PASSWORD = /(?<![\w+.-])([a-z][a-z\d+]{1,20}):\/\/[^\s/:"'`]{0,200}:([^\s/"'`]{1,300})@[^\s"'`<>]+/gi;
const AWS_SECRET = /(?<![\w+/=.:-])[A-Za-z\d+/]{40}(?![\w+/=-])/g;
const ASSIGNED =
  /(?<![\w-])([A-Za-z][\w-]{1,80})["']?[ \t]{0,3}[:=][ \t]{0,3}["'`]?([\w+/.~-]{16,}(?:[!#$%^*|]{1,4}[\w+/.~-]+){0,20}={0,2})(?![\w(:@])/g;
/** A line of a `.env` file. Its value may hold any character, and is taken whole. Gmail writes a password in four groups. */
const ENV_LINE =
  /^[ \t]{0,8}(?:export )?([A-Z][A-Z\d_]{1,80})=(?:"([^"\n]{8,500})"|'([^'\n]{8,500})'|([^\s"']\S{7,500}|[a-z]{4}(?: [a-z]{4}){3})(?=[ \t]{1,40}#|[ \t]{0,40}$))/gm;
const INTRODUCED =
  /\b(key|token|secret|password|bearer)(?:(?: [a-z]{1,20}){0,3} is)?[\s:*"'`“‘]{1,8}([\w+/.~-]{20,}(?:[!#$%^*|]{1,4}[\w+/.~-]+){0,20}={0,2})(?![\w(:@])/gi;
const ANY_WORD = /(?<!\S)["'`“‘(]?([^\s"'`“”‘’]{16,2000})(?![^\s"'`”’])/g;

const SECRET_NAME =
  /(?:key|secret|token|password|passwd|pass|pwd|credentials?|auth|appid)(?:_(?:\d+|prod|live|test|dev))?$/i;
const PUBLIC_NAME = /public|publishable|anon|site_?key|(?:cache|idempotency|primary|foreign|sort|row)[_-]?key/i;
const OTHER_NAME = /(?:^|_)(?:ID|SID|SHA\d*|HASH|COMMIT|DIGEST|CHECKSUM|UUID|VERSION|REF|URL|PATH|FILE|MODEL|ADDRESS)$/;
const PUBLIC_VALUE = /^(?:pk[_.]|sha\d+-|(?:price|prod|cus|acct|sub|plan)_)/;
const PLACEHOLDER = /example|placeholder|your[_-]|x{8}|0{12}|\.\.\./i;
const STAND_IN_PASSWORD = /^(?:pass(?:word)?|pwd?|secret|x+|\*+|\W.*[>\]}]|\$\w+)$/i;
const HASH_OR_UUID = /^[\da-f-]+$/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const CODE = /\benv\.|^\$[{(A-Z]|^<.*>$/;
/** An address, a path, a file, an email address or a time. */
const ORDINARY_WORD = /:\/\/|\.[a-z]{2,4}(?:$|[/:])|^\d{4}-\d\d-\d\d/;

const kindOf = (character: string) => (/\d/.test(character) ? "digit" : /[A-Z]/.test(character) ? "upper" : "other");

/** Words, paths and dates seldom pass between small letters, capitals and digits. A random text does at every other step. */
function looksRandom(value: string): boolean {
  const kinds = Array.from(value.slice(0, 200), kindOf);
  const changes = kinds.filter((kind, index) => index > 0 && kind !== kinds[index - 1]).length;
  return changes >= kinds.length * (kinds.includes("digit") ? 0.25 : 0.42) && !PUBLIC_VALUE.test(value);
}

const isRandomWord = (value: string) => looksRandom(value) && !CODE.test(value) && !ORDINARY_WORD.test(value);

const asSecretName = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replaceAll("-", "_")
    .toUpperCase();

function isAssignedSecret(name: string, value: string): boolean {
  if (PUBLIC_NAME.test(name) || CODE.test(value) || !looksRandom(value)) return false;
  // That is how a row of a list is named.
  if (name === "key" && UUID.test(value)) return false;
  if (SECRET_NAME.test(name)) return true;
  return /^[A-Z\d_]+$/.test(name) && !OTHER_NAME.test(name) && value.length >= 24 && !HASH_OR_UUID.test(value);
}

/** A person chooses a password, so it need not look random. */
function isEnvSecret(name: string, value: string): boolean {
  if (CODE.test(value) || STAND_IN_PASSWORD.test(value)) return false;
  return /(?:PASSWORD|PASSWD|_PASS|SECRET)$/.test(name) || (SECRET_NAME.test(name) && isAssignedSecret(name, value));
}

function nameOfUrl(scheme: string): string {
  if (/^(?:postgres|mysql|mongodb)/i.test(scheme)) return "DATABASE_URL";
  return /^smtp/i.test(scheme) ? "SMTP_URL" : /^redis/i.test(scheme) ? "REDIS_URL" : "SERVICE_URL";
}

const withoutPunctuation = (value: string) => value.replace(/[.,;)]{1,5}$/, "");

function* candidatesIn(text: string, wanted: string | undefined): Generator<PastedKey> {
  for (const [value] of text.matchAll(PEM)) yield { value, what: "a private key", name: "PRIVATE_KEY" };
  for (const [url, scheme = "", password = ""] of text.matchAll(URL_WITH_PASSWORD))
    if (!STAND_IN_PASSWORD.test(password) && !PLACEHOLDER.test(password))
      yield { value: withoutPunctuation(url), what: "an address with a password", name: nameOfUrl(scheme) };

  const found: PastedKey[] = [];
  for (const [pattern, what, name, service] of SHAPES)
    for (const [value] of text.matchAll(pattern)) found.push({ value, what, name, service });
  // An AWS secret has no mark of its own, and comes with its id.
  for (const [value] of found.some(({ name }) => name === "AWS_ACCESS_KEY_ID") ? text.matchAll(AWS_SECRET) : [])
    if (looksRandom(value) && !HASH_OR_UUID.test(value))
      found.push({ value, what: "an AWS secret", name: "AWS_SECRET_ACCESS_KEY" });
  for (const [, name = "", double, single, value = double ?? single ?? ""] of text.matchAll(ENV_LINE))
    if (isEnvSecret(name, value)) found.push({ value, what: "a key", name });
  for (const [, name = "", value = ""] of text.matchAll(ASSIGNED))
    if (isAssignedSecret(name, value))
      found.push({ value: withoutPunctuation(value), what: "a key", name: asSecretName(name) });
  for (const { 1: noun = "", 2: value = "", index } of text.matchAll(INTRODUCED))
    if (isRandomWord(value) && !PUBLIC_NAME.test(text.slice(Math.max(0, index - 16), index + noun.length))) {
      const name = `API_${noun.toUpperCase().replace("BEARER", "TOKEN")}`;
      found.push({ value: withoutPunctuation(value), what: "a key", name });
    }
  if (wanted)
    for (const [, whole = ""] of text.matchAll(ANY_WORD)) {
      const value = withoutPunctuation(whole).replace(/^[A-Z][A-Z\d_]*=(?=[^=])/, "");
      // A hook's address is a secret of no fixed shape.
      const isAddress = /URL$|HOOK$/.test(wanted) && value.startsWith("https://");
      if (isAddress || (value.length >= 16 && isRandomWord(value))) found.push({ value, what: "a key", name: wanted });
    }
  yield* found.filter(({ value }) => !PLACEHOLDER.test(value));
}

/** The name in `NAME=value`, where the text gives the value one. */
function nameGiven(text: string, value: string): string | undefined {
  const start = text.indexOf(value);
  return /\b([A-Z][A-Z\d]*_\w+)["']? ?[:=] ?["'`]?$/.exec(text.slice(Math.max(0, start - 90), start))?.[1];
}

/** A key of a known kind is the wanted secret only if that is named after it. */
const mayBe = (wanted: string, { what, name }: PastedKey) =>
  what === "a key" || wanted.includes(name.replace(/_.*/, ""));

/** More than a project can hold as secrets. */
const MAX_KEYS = 100;

/** The keys in a text, each once and under a name of its own. While a secret is `wanted`, any random word counts as it. */
export function findKeys(text: string, wanted?: string): PastedKey[] {
  const keys: PastedKey[] = [];
  const seen = new Set<string>();
  let rest = text;
  for (const key of candidatesIn(text, wanted)) {
    if (keys.length === MAX_KEYS) break;
    // A key that is a part of another counts only if it also stands alone.
    const isNew = !seen.has(key.value) && rest.includes(key.value);
    seen.add(key.value);
    if (!isNew) continue;
    rest = rest.replaceAll(key.value, " ");
    const proposed = nameGiven(text, key.value) ?? (wanted && mayBe(wanted, key) ? wanted : key.name);
    let name = proposed;
    for (let count = 2; keys.some((other) => other.name === name); count++) name = `${proposed}_${count}`;
    keys.push({ ...key, name });
  }
  return keys;
}

/** The longest goes first, since one key may hold another. */
export const replaceKeys = <Key extends { value: string }>(
  text: string,
  keys: Key[],
  by: (key: Key) => string,
): string =>
  [...keys]
    .sort((a, b) => b.value.length - a.value.length)
    .reduce((rest, key) => rest.replaceAll(key.value, () => by(key)), text);
