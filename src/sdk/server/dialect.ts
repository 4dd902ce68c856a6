// biome-ignore lint/suspicious/noEmptyInterface: ../capsule/context.ts adds the members, for apps of that dialect alone.
export interface DialectContext {}

// biome-ignore lint/suspicious/noEmptyInterface: as above, for a `ctx` that writes.
export interface DialectWriteContext {}
