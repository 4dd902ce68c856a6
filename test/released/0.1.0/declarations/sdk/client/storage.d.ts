import type { UploadedObject } from "../../protocol/platform.ts";
/** Uploads and deletes need a signed-in user. A private object is open to every signed-in user of the app. */
export declare const storage: {
    upload: (blob: Blob, options?: {
        public?: boolean;
    }) => Promise<UploadedObject>;
    delete: (key: string) => Promise<void>;
    url: (key: string) => string;
};
