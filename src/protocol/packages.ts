// An app's npm packages, as the compiler and the `npm` command see them.

/** Where DefinitelyTyped keeps a package's declarations. */
export const typesPackageOf = (name: string): string => `@types/${name.replace(/^@(.*)\//, "$1__")}`;

/** One tarball. */
export interface PackageId {
  /** Its name in the registry, which under an alias is not the name that imports it. */
  name: string;
  version: string;
  /** The tarball's digest, as a lock file has it. */
  integrity: string;
}

/** What a tarball holds, less the files that no app can import. */
export interface PackageFiles {
  /** Each file's size, by its path within the package. */
  files: ReadonlyMap<string, number>;
  read(path: string): Promise<Uint8Array>;
}

/** A stored package's files lie end to end, in one run for each kind of file. A run is cut into blocks of this size. */
export const BLOCK_BYTES = 256 * 1024;

/** Where each file of a stored package lies. It is a stored format. */
export type PackageListing = [path: string, kind: number, start: number, size: number][];

/** A Package, as a Session sees it. */
export interface PackageApi {
  /** Downloads and checks the tarball unless it has it, and keeps it for this project. Gives its listing, as JSON. */
  hold(id: PackageId, projectId: string): Promise<Uint8Array>;
  /** Deflated. */
  block(kind: number, num: number): Promise<Uint8Array>;
  /** It erases itself when no project is left. */
  release(projectId: string): Promise<void>;
}

export interface Packages {
  getByName(digest: string): PackageApi;
}

/** The builder's packages, as one project may use them. */
export interface PackageStore {
  projectId: string;
  /** Downloads, checks and keeps the tarball, unless it is kept already. Throws an `ApiError` that names the cause. */
  open(id: PackageId): Promise<PackageFiles>;
}

export interface InstalledPackage extends PackageId, PackageFiles {
  /** Its key in the lock file, such as `node_modules/a/node_modules/b`. */
  location: string;
}

/** The packages that a project's lock file names. Each is opened when it is first found. */
export interface PackageTree {
  /** Changes whenever one of them does. No two projects share one. */
  hash: string;
  /** The names in the project's package.json. */
  declared: ReadonlySet<string>;
  at(location: string): Promise<InstalledPackage | undefined>;
  /** As Node looks a name up, from within a package or from the app's own files. */
  find(name: string, from?: InstalledPackage): Promise<InstalledPackage | undefined>;
}
