/** Something whose changes rerender the components that use it. */
export declare class Watchable {
    readonly listeners: Set<() => void>;
    version: number;
    changed(): void;
}
export declare function useRerender(): () => void;
export declare function useWatch(source: Watchable): void;
