/** A file of this name is never stored. Its values become the project's secrets. */
export const ENV_FILE = ".env.lakebed.server";

export const isEnvFile = (path: string): boolean => `/${path}`.endsWith(`/${ENV_FILE}`);
