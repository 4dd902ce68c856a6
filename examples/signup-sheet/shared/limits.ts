/** Together these stay within the 1,000 rows that one handler may return. */
export const MAX_SHIFTS = 20;
export const MAX_PLACES = 40;

export const MAX_TEXT_LENGTH = 80;
export const MAX_EMAIL_LENGTH = 254;
