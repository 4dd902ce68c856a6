// `capsule/testing`
export * from "lakebed/testing";
