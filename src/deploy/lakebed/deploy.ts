import { ApiError } from "../../protocol/errors.ts";
import type { Deployed } from "../target.ts";

export async function deployLakebed(): Promise<Deployed> {
  throw new ApiError("refused", "This version cannot deploy to Lakebed. Use --target builtin");
}
