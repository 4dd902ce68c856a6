/** A method and a path, as in `GET /v1/projects/{id}`. The Worker, its page and the command line all name a route so. */
export type RouteName = `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;

export type ParametersIn<Name> = Name extends `${string}{${infer Parameter}}${infer Rest}`
  ? Parameter | ParametersIn<Rest>
  : never;

const PARAMETER = /\{(\w+)\}/g;

/** A file's path and a branch's name take up the rest of a URL's path, slashes and all. */
export const holdsSlashes = (parameter: string): boolean => parameter === "path" || parameter === "branch";

export function partsOf(name: RouteName) {
  const [method = "", path = ""] = name.split(" ");
  return {
    method,
    path,
    parameters: [...path.matchAll(PARAMETER)].map(([, parameter = ""]) => parameter),
    fill: (textFor: (parameter: string) => string) => path.replace(PARAMETER, (_, parameter) => textFor(parameter)),
  };
}
