export interface EndpointResponseOptions {
    status?: number;
    headers?: Record<string, string>;
}
export interface EndpointResponse {
    kind: "response";
    status: number;
    headers: Record<string, string>;
    body: string;
}
export declare const json: (value: unknown, options?: EndpointResponseOptions) => EndpointResponse;
export declare const text: (value: unknown, options?: EndpointResponseOptions) => EndpointResponse;
export declare const empty: (options?: EndpointResponseOptions) => EndpointResponse;
export declare const redirect: (url: string, options?: EndpointResponseOptions) => EndpointResponse;
