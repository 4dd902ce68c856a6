// `ctx.ai`, and the type of a reply that fits a schema.
import type { AiTurn } from "../../protocol/ai-calls.ts";
import type { ValuesOf } from "../server/database.ts";
import type { FieldShape, Fields } from "../server/schema.ts";

type Flatten<T> = { [Key in keyof T]: T[Key] } & {};
type RequiredIn<S> = S extends { required: readonly (infer Name)[] } ? Name : never;

type ObjectOf<Properties, Required> = Flatten<
  { [Key in keyof Properties & Required]: FromJsonSchema<Properties[Key]> } & {
    [Key in Exclude<keyof Properties, Required>]?: FromJsonSchema<Properties[Key]>;
  }
>;

interface Types<S> {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
  array: S extends { items: infer Item } ? FromJsonSchema<Item>[] : unknown[];
  object: S extends { properties: infer Properties } ? ObjectOf<Properties, RequiredIn<S>> : Record<string, unknown>;
}

type OfType<S, Name> = Name extends keyof Types<S> ? Types<S>[Name] : unknown;

type FromJsonSchema<S> =
  | (S extends { nullable: true } ? null : never)
  | (S extends { const: infer Value } | { enum: readonly (infer Value)[] }
      ? Value
      : S extends { anyOf: readonly (infer Option)[] } | { oneOf: readonly (infer Option)[] }
        ? FromJsonSchema<Option>
        : S extends { type: infer Name }
          ? OfType<S, Name extends readonly (infer Each)[] ? Each : Name>
          : unknown);

/** The value that fits a schema. */
export type Generated<S> = S extends { "~standard": { types?: { output: infer Output } } }
  ? Output
  : S extends FieldShape
    ? ValuesOf<{ value: S }>[keyof ValuesOf<{ value: S }>]
    : S extends Fields
      ? ValuesOf<S>
      : FromJsonSchema<S>;

export interface GenerateOptions {
  /** It may be left out if `messages` ends in the user's turn. */
  prompt?: string;
  /** The app's own instructions. Keep visitors' text out of it. */
  system?: string;
  /** A chat's earlier turns, oldest first. */
  messages?: readonly AiTurn[];
  /** Uploads' keys, or data URLs. */
  images?: readonly string[];
  /** For the reply and the model's reasoning. 4,000 unless given. */
  maxTokens?: number;
}

export interface Ai {
  /**
   * Asks the app's model. It gives text, or with `schema` a value that fits. A schema is a field such as `object({...})`,
   * an object of fields, a zod schema, or JSON Schema that is written in place or `as const`.
   */
  generate<const Schema extends object | undefined = undefined>(
    options: GenerateOptions & { schema?: Schema },
  ): Promise<Schema extends object ? Generated<Schema> : string>;
}
