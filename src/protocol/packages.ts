// An app's npm packages, as the compiler and the `npm` command see them.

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

/** The builder's packages, as one project may use them. */
export interface PackageStore {
  /** Downloads, checks and keeps the tarball, unless it is kept already. Throws an `ApiError` that names the cause. */
  open(id: PackageId, signal?: AbortSignal): Promise<PackageFiles>;
}

export interface InstalledPackage extends PackageId, PackageFiles {
  /** Its key in the lock file, such as `node_modules/a/node_modules/b`. */
  location: string;
}

/** The packages that a project's lock file names. Each is opened when it is first found. */
export interface PackageTree {
  /** Changes whenever one of them does. */
  hash: string;
  /** The names in the project's package.json. */
  declared: ReadonlySet<string>;
  /** As Node looks a name up, from within a package or from the app's own files. */
  find(name: string, from?: InstalledPackage): Promise<InstalledPackage | undefined>;
}
