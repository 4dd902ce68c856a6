export const KINDS = ["Bug", "Feature", "Chore"] as const;
export type Kind = (typeof KINDS)[number];

export const PAGE_SIZE = 10;
export const MAX_TITLE_LENGTH = 120;
export const MAX_BODY_LENGTH = 4000;
export const MAX_COMMENTS = 200;
