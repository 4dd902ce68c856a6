const REDACTED = "[redacted]";

/** A shorter key would match ordinary words. */
const MIN_SECRET_LENGTH = 8;

const SECRET_SHAPES = [
  /\b(?:sk|pk|rk)[-_][\w*-]{16,}/g,
  /\bAIza[\w-]{30,}/g,
  /\b(?:gh[pousr]|github_pat)_\w{20,}/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /\bxox[a-z]-[\w-]{10,}/g,
  /\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,}/g,
  /(?<=\bBearer )[\w.~+/=-]{16,}/gi,
  /(?<=\b(?:api[_-]?key|token|secret|password)\\?["']? ?[:=] ?\\?["']?)[\w.~+/=-]{12,}/gi,
  /(?<=:\/\/[^\s/:@]{1,100}:)[^\s/@]{1,200}(?=@)/g,
];

/** A text that was cut short may end in the start of a secret. */
function withoutStartOf(secret: string, text: string): string {
  const [first = "", ...parts] = text.split(secret.slice(0, MIN_SECRET_LENGTH));
  return parts.reduce((kept, part) => {
    const cut = part.search(/…|\.\.\./);
    const isCutSecret = cut >= 0 && secret.startsWith(part.slice(0, cut), MIN_SECRET_LENGTH);
    return kept + (isCutSecret ? REDACTED + part.slice(cut) : secret.slice(0, MIN_SECRET_LENGTH) + part);
  }, first);
}

/** Removes known secrets, as they are and as JSON or a URL would spell them. */
export function withoutSecret(text: string, ...secrets: string[]): string {
  const spellings = secrets
    .filter(({ length }) => length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())]);
  // The longest first, since one secret may hold another.
  return spellings
    .sort((a, b) => b.length - a.length)
    .reduce((rest, spelling) => withoutStartOf(spelling, rest.replaceAll(spelling, REDACTED)), text);
}

/** For errors and logs: removes a known secret, and whatever has the shape of one. */
export function redact(text: string, secret = ""): string {
  return SECRET_SHAPES.reduce((rest, shape) => rest.replace(shape, REDACTED), withoutSecret(text, secret));
}

/** A copy of JSON data with an app's secrets removed from every string. The owner's id is in `env`, and is no secret. */
export function withoutSecrets<Data>(data: Data, { OWNER_USER_ID: _, ...secrets }: Record<string, string>): Data {
  const values = Object.values(secrets);
  if (values.length === 0) return data;
  return JSON.parse(JSON.stringify(data), (_key, part) =>
    typeof part === "string" ? withoutSecret(part, ...values) : part,
  );
}
