// `capsule/server`
export * from "lakebed/server";
