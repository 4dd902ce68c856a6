import "typescript-isolate";

declare module "typescript-isolate" {
  // What scripts/build/typescript.ts adds.

  /** `onReport` hears of all that was counted since its last call, and may throw. `nodes` are those of code that it met for the first time. */
  function withMeter<T>(onReport: (work: number, bytes: number, nodes: number) => void, work: () => T): T;

  interface TypeChecker {
    /** Gives each statement, also in functions, and each node that was put off, and checks it if it is answered `true`. */
    checkInSteps(file: SourceFile): Generator<Node, void, boolean>;
    getCurrentNode(): Node | undefined;
  }

  interface Program {
    /** The next call that needs a checker makes a new one. Of the old one, only `getCurrentNode` still works. */
    dropTypeChecker(): void;
  }

  // What TypeScript has, and does not declare.

  interface SourceFile {
    version: string;
    readonly path: Path;
    readonly nodeCount: number;
    readonly moduleAugmentations: Node[];
    readonly parseDiagnostics: Diagnostic[];
  }

  function bindSourceFile(file: SourceFile, options: CompilerOptions): void;
  function getSetExternalModuleIndicator(options: CompilerOptions): (file: SourceFile) => void;

  const BuilderState: {
    create(program: Program): {
      fileInfos: Map<Path, { affectsGlobalScope?: true }>;
      referencedMap: { getValues(path: Path): Set<Path> | undefined; getKeys(path: Path): Set<Path> | undefined };
    };
    computeDtsSignature(
      program: Program,
      file: SourceFile,
      token: undefined,
      host: { createHash(text: string): string },
      onSignature: (signature: string) => void,
    ): void;
  };
}
