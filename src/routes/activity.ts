import { Activity } from "../protocol/activity.ts";
import { liveHostOf } from "./env.ts";
import { route } from "./route.ts";

export const activity = route(
  "GET /v1/projects/{id}/live/activity",
  { id: "getActivity", summary: "Count the live app's visits and errors by day", reply: Activity },
  (c) => liveHostOf(c).activity(),
);
