import { createClient } from "lakebed/client";
import type app from "../server/index";

export const { useQuery, useMutation } = createClient<typeof app>();
