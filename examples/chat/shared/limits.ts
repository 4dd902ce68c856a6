export const MAX_ROOMS = 50;
export const MAX_NAME_LENGTH = 30;
export const MAX_MESSAGE_LENGTH = 1000;
export const SHOWN_MESSAGES = 100;
