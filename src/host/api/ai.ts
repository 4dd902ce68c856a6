import type { AiApi } from "../../protocol/app-host.ts";
import { spentToday } from "../ai/spending.ts";
import type { Methods } from "./methods.ts";

export const aiApi: Methods<AiApi> = { aiSpend: ({ sql }) => spentToday(sql) };
