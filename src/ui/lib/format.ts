const dateAndTime = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

export const formatTime = (iso: string): string => (Date.parse(iso) ? dateAndTime.format(new Date(iso)) : "");

export const formatBytes = (bytes: number): string =>
  bytes < 1000 ? `${bytes} bytes` : bytes < 1e6 ? `${Math.round(bytes / 1000)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
