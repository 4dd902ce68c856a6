// biome-ignore lint/suspicious/noEmptyInterface: ../capsule/context.ts adds the members, for apps of that dialect alone.
export interface DialectContext {}

// biome-ignore lint/suspicious/noEmptyInterface: as above, for a `ctx` that writes.
export interface DialectWriteContext {}

// biome-ignore lint/suspicious/noEmptyInterface: as above, for a visitor's fields.
export interface DialectAuthFields {}

// biome-ignore lint/suspicious/noEmptyInterface: as above, for `ctx.auth`.
export interface DialectAuthContext {}

// biome-ignore lint/suspicious/noEmptyInterface: as above. Its keys are further values of `provider`.
export interface DialectProviders {}

// biome-ignore lint/suspicious/noEmptyInterface lint/correctness/noUnusedVariables: as above, for a capsule's `auth`.
export interface DialectAuthOptions<Context> {}
