export const OWNER_KEY = "an-owner-key-for-tests";
