import * as z from "zod";
import type { Confirmation } from "./api.ts";
import { ApiError } from "./errors.ts";

/** A file of this name is never stored. Its values become the project's secrets. */
export const ENV_FILE = ".env.lakebed.server";

export const isEnvFile = (path: string): boolean => `/${path}`.endsWith(`/${ENV_FILE}`);

export const SecretName = z
  .string()
  .regex(/^[A-Za-z_][A-Za-z0-9_]{0,127}$/, "A name holds up to 128 letters, digits and _, and starts with no digit")
  .refine((name) => !name.startsWith("LAKEBED_"), "A name cannot start with LAKEBED_");
export const SecretValue = z
  .string()
  .refine((value) => new TextEncoder().encode(value).length <= 16_384, "A value holds at most 16,384 bytes");
export const SecretBody = z.object({ value: SecretValue });

export const SlugBody = z.object({
  slug: z
    .string()
    .regex(/^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/, "Use up to 63 small letters and digits, with hyphens between"),
});

export const RollbackBody = z.object({ confirm: z.array(z.string().max(200)).max(200).default([]) });

export interface Release {
  id: number;
  /** The build's hash, as in a project's `build.serving`. */
  build: string;
  createdAt: string;
  /** Whether visitors get this one. */
  current: boolean;
}

/** A switch to another release either happened, or waits for a person's word and has changed nothing. */
export type Switched = { release: Release; backup?: number } | { confirmations: Confirmation[] };

export interface Backup {
  id: number;
  createdAt: string;
  reason: string;
  rows: number;
}

/** Where Google sends a visitor back. It is the same for every app, so that an operator registers it once. */
export const GOOGLE_CALLBACK_PATH = "/auth/google/callback";

export const noLiveApp = (): ApiError => new ApiError("not_found", "This project has no app on built-in hosting");
