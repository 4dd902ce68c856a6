/** What a sandboxed frame cannot be granted. Each is absent there, so that an app's test for it says no. */
export const FRAME_LACKS = {
  window: [
    "indexedDB",
    "caches",
    "cookieStore",
    "Notification",
    "PushManager",
    "SharedWorker",
    "BroadcastChannel",
    "showOpenFilePicker",
    "showSaveFilePicker",
    "showDirectoryPicker",
  ],
  navigator: ["serviceWorker", "mediaDevices", "storage", "locks", "credentials"],
} as const;
