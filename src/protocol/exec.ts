/** As bash reports Ctrl+C. */
export const INTERRUPTED_EXIT_CODE = 130;
