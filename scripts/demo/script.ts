export interface ToolCall {
  name: string;
  args: unknown;
}

export type ModelMessage =
  | { role: "user"; text: string; images: string[] }
  | { role: "assistant"; text: string; callIds: string[] }
  | { role: "tool"; text: string; callId: string };

/** A request to the model, whichever protocol carried it. */
export interface ModelRequest {
  path: string;
  key: string | undefined;
  model: string;
  system: string;
  tools: string[];
  messages: ModelMessage[];
  /** As it was sent. */
  body: Record<string, unknown>;
}

export interface Answer {
  text?: string;
  calls?: ToolCall[];
  /** Ends as a reply that hit the output limit. */
  cutOff?: boolean;
  /** Ends the stream before the reply's last events. */
  hangUp?: boolean;
  /** Sends the text, then waits for this before the rest. */
  pause?: Promise<unknown>;
  usage?: { input: number; output: number };
}

export interface Refusal {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

/** A stream, event by event, as a server that departs from the protocol sends it. */
export interface RawStream {
  /** Text is sent as it is, and an object as an event's data. */
  events: (object | string)[];
}

export type Reply = Answer | Refusal | RawStream;
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

export const bash = (command: string): ToolCall => ({ name: "bash", args: { command } });
export const readFile = (path: string, range = {}): ToolCall => ({ name: "read_file", args: { path, ...range } });
export const writeFile = (path: string, content: string): ToolCall => ({ name: "write_file", args: { path, content } });
export const edit = (path: string, oldText: string, newText: string): ToolCall => ({
  name: "edit",
  args: { path, edits: [{ oldText, newText }] },
});
export const askFor = (form: Record<string, unknown>): ToolCall => ({ name: "ask", args: form });
