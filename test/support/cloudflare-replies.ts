export const ACCOUNT = "0123456789abcdef0123456789abcdef";

export const ok = (result: unknown, more = {}) =>
  Response.json({ success: true, errors: [], messages: [], result, ...more });

export const refuse = (status: number, code: number, message: string) =>
  Response.json({ success: false, errors: [{ code, message }], messages: [], result: null }, { status });
