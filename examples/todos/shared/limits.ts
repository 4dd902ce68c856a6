export const MAX_TODOS = 200;
export const MAX_TEXT_LENGTH = 200;
