export const KEPT_DELIVERIES = 25;
export const MAX_BODY_BYTES = 16_000;
export const MAX_HEADER_CHARACTERS = 4000;
