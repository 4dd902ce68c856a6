/** The app's owner has this role, and with it every other. */
export const OWNER_ROLE = "owner";

/** A socket keeps its visitor's roles in 2,048 bytes, with all else that it knows of them. */
export const MAX_ROLES = { ofUser: 10, ofApp: 50 };

export const ROLE_NAME = /^[A-Za-z][\w-]{0,29}$/;
export const ROLE_NAME_RULE = "A role's name starts with a letter, and has at most 30 letters, digits, _ and -";
